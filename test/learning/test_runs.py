"""Corridors of look-alikes under slip: timing them, and correcting their length."""

from dataclasses import replace

import numpy as np
import pytest
from machines import assert_exact, corridor, learn

from selfreg_ros.learning.chart import Chart
from selfreg_ros.learning.commit import RESYMBOLED
from selfreg_ros.learning.geometry import Geometry
from selfreg_ros.learning.laws import Laws
from selfreg_ros.learning.log import Steps
from selfreg_ros.learning.rivals import Trail
from selfreg_ros.learning.runs import MISTIMED, judge_stalls, time_runs
from selfreg_ros.learning.stretching import is_corridor
from selfreg_ros.worlds import Disturbances, Simulator, World

SLIP = 0.1


def timing_of(charted, real=4, changed_at_last=False):
    """Walk to and fro in a corridor of `real` look-alikes, with a chart that has `charted`."""
    simulator = Simulator(replace(corridor(real), start=0), 0, Disturbances(slip=SLIP))
    actions = np.array([-1, *([1] * 12 + [0] * 12) * 12], np.int32)
    symbols = np.array([simulator.symbol, *map(simulator.step, actions[1:])], np.int32)
    states = np.array([-1, 0, charted + 1], np.int32)[symbols]  # only the ends are recognised
    priors = Laws(2, Geometry(1, (0, 0), (((0, 0), (0, 1)),)), 0.0, SLIP).priors
    chart = corridor(charted)
    steps, trail = Steps(actions, symbols), Trail(states, np.zeros(len(states), np.uint8))
    if changed_at_last:
        states[-1], trail.marks[-1] = 2, RESYMBOLED
    return time_runs(chart.symbols.astype(np.int32), chart.successors, priors, steps, trail)


@pytest.mark.parametrize(("charted", "too_short", "too_long"), [(3, 1, 0), (4, 0, 0), (5, 0, 1)])
def test_crossings_tell_a_corridor_of_the_wrong_length(charted, too_short, too_long):
    lengths, _, leading, short, long = timing_of(charted)
    assert lengths[0, 1] == lengths[-1, 0] == charted + 1
    assert (short[0, 1] > MISTIMED, long[0, 1] > MISTIMED) == (too_short, too_long)
    assert short[0, 1] == short[-1, 0] and leading[0, 1] != leading[-1, 0]


@pytest.mark.parametrize("charted", [3, 5])
def test_crossings_from_before_a_symbol_changed_say_nothing(charted):
    timing = timing_of(charted, changed_at_last=True)
    assert max(timing.short.max(), timing.long.max()) <= 0


@pytest.mark.parametrize(("charted", "suspect"), [(3, True), (4, False)])
def test_stalls_heaped_at_one_move_count_only_if_the_crossings_are_late(charted, suspect):
    chart = Chart.blank(2, charted + 2)
    chart.links["target"], chart.links["tries"] = corridor(charted).successors, 100
    chart.links["stalls"][1, 1] = 44  # what four moves come to, by slips alone
    assert judge_stalls(chart, timing_of(charted), SLIP).any() == suspect
    assert chart.links["stalls"].sum() == 44


@pytest.mark.parametrize(("mend", "lookalikes"), [("lengthen", 7), ("shorten", 5)])
def test_a_corridor_is_corrected_by_one_state(mend, lookalikes):
    learner = learn(corridor(6), 6000)[0].learner
    draft, links = learner.draft, learner.draft.chart.links
    state = next(
        state
        for state in range(8)
        if all(
            is_corridor(draft.chart, draft.laws, s, 1) for s in (state, links[state, 1]["target"])
        )
    )
    number = getattr(draft, mend)(learner.log, state, 1)
    assert len(number) == 8 and number.min() == 0
    cells, links = (table[: draft.chart.size] for table in draft.chart[:2])
    world = World(learner.log.alphabet[cells["symbol"]], links["target"])
    assert_exact(world, corridor(lookalikes))
