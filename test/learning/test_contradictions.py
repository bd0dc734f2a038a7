"""Two ways lead to look-alikes that end differently, and the chart has one state for both."""

import numpy as np

from selfreg_ros.learning.chart import Chart
from selfreg_ros.learning.contradictions import BROKE, contradictions, retrace
from selfreg_ros.learning.laws import Laws
from selfreg_ros.learning.log import Log
from selfreg_ros.learning.splitting import branch_off
from selfreg_ros.model.hmm import NO_ACTION

ON, TO_LEFT, TO_RIGHT = range(3)
LEFT, MIDDLE, LEFT_END, RIGHT, RIGHT_END = range(5)  # each shows its own number
ROUNDS = {
    "l": [(TO_LEFT, LEFT), (ON, MIDDLE), (ON, LEFT_END)],
    "r": [(TO_RIGHT, RIGHT), (ON, MIDDLE), (ON, RIGHT_END)],
    "k": [(TO_LEFT, LEFT), (ON, MIDDLE), (ON, RIGHT_END)],  # kidnapped
}
NO_WALLS = np.zeros((5, 3), bool)


def charted(rounds):
    chart, log = Chart.blank(3, 5), Log(3)
    chart.cells["symbol"] = range(5)
    chart.links["target"][:, TO_LEFT], chart.links["target"][:, TO_RIGHT] = LEFT, RIGHT
    chart.links["target"][[LEFT, RIGHT, MIDDLE], ON] = MIDDLE, MIDDLE, LEFT_END
    # The log numbers symbols as they first appear.
    steps = [(NO_ACTION, state) for state in range(5)]
    for action, state in steps + [step for name in rounds for step in ROUNDS[name]]:
        log.append(action, state)
    return chart.indexed(), log, log.steps.symbols.copy()


def found_in(rounds):
    chart, log, states = charted(rounds)
    return contradictions(chart, NO_WALLS, log.steps, states)


def test_a_way_that_never_holds_is_traced_to_where_it_parts_from_those_that_do():
    latest = found_in("lrlrlr")[0]
    assert latest.certain
    assert latest.way["source"][latest.astray :].tolist() == [RIGHT, MIDDLE]


def test_two_failures_may_be_accidents():
    assert [each.certain for each in found_in("lrlr")] == [False, False]


def test_failures_that_have_stopped_may_be_a_change_in_the_world():
    assert [each.certain for each in found_in("rrrlll")] == [False] * 3


def test_a_way_that_has_also_gone_well_is_not_to_blame():
    assert found_in("l" * 30 + "k" + "l" * 30) == []


def test_after_a_split_the_chart_produces_the_whole_log():
    chart, log, states = charted("lrlrlr")
    laws, found = Laws(3), contradictions(chart, NO_WALLS, log.steps, states)[0]
    laws.refit(log)
    chart = chart.with_room(2)
    branch_off(chart, laws.priors, found.way[found.astray :], RIGHT_END)
    rows, moves = retrace(chart, NO_WALLS, log.steps, states)
    assert chart.size == 6 and BROKE not in moves["result"]
    assert rows[5:].tolist() == [LEFT, MIDDLE, LEFT_END, RIGHT, 5, RIGHT_END] * 3
