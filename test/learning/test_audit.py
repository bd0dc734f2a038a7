import numpy as np
import pytest

from selfreg_ros.learning.audit import audit
from selfreg_ros.learning.chart import Chart
from selfreg_ros.learning.draft import blank_trail
from selfreg_ros.learning.log import Steps
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE

ON, HOME = range(2)
START, NEAR, FAR = range(3)  # NEAR and FAR look alike, and only FAR has a way HOME


def audited(word):
    """The link ON from FAR, which the chart takes for a way back to NEAR."""
    chart = Chart.blank(2, 3)
    successors = np.array([[NEAR, START], [FAR, NEAR], [NEAR, START]], np.int32)
    chart.cells["symbol"], chart.links["target"] = (0, 1, 1), successors
    trail = blank_trail(len(word) + 1)
    trail.states[0] = START
    for time, action in enumerate(word):
        chart.links["tries"][trail.states[time], action] += 1
        trail.states[time + 1] = successors[trail.states[time], action]
    steps = Steps(np.array([NO_ACTION, *word], np.int32), chart.cells["symbol"][trail.states])
    assert audit(chart, successors, np.ones(3, bool), steps, trail)
    return chart.links[FAR, ON]


@pytest.mark.parametrize("laps", [1, 70])
def test_whole_laps_do_not_tell_a_way_back_from_a_wall(laps):
    link = audited([ON, ON] * (1 + laps) + [HOME])
    assert not link["checked"] and link["lookalike"] == FAR


def test_half_a_lap_does():
    link = audited([ON, ON, ON, HOME])
    assert link["checked"] and link["lookalike"] == NO_STATE
