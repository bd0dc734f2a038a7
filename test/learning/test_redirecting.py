"""One action swaps two look-alikes, and the chart has it stay in one of them."""

import numpy as np
import pytest

from selfreg_ros.learning.chart import Chart
from selfreg_ros.learning.contradictions import contradictions
from selfreg_ros.learning.log import Log
from selfreg_ros.learning.redirecting import redirect
from selfreg_ros.model.hmm import NO_ACTION

SWAP, OUT = range(2)
SYMBOLS = np.array([0, 0, 1, 2, 3, 4])
SUCCESSORS = np.array([[1, 2], [0, 3], [4, 0], [5, 0], [2, 5], [3, 1]])
NO_WALLS = np.zeros((5, 2), bool)


def walked(actions, successors, stray=0.0):
    """The chart with its fault, and a walk. With chance `stray`, leaving 0 is like leaving 1."""
    chart, log, rng = Chart.blank(2, 6), Log(2), np.random.default_rng(0)
    chart.cells["symbol"], chart.links["target"] = SYMBOLS, SUCCESSORS
    chart.links["target"][0, SWAP] = 0
    # The log numbers symbols as they first appear.
    states = [0, 2, 3, 4, 5, 0]
    for state in states:
        log.append(NO_ACTION, SYMBOLS[state])
    for action in actions:
        strays = (states[-1], action) == (0, OUT) and rng.random() < stray
        states.append(successors[1 if strays else states[-1], action])
        log.append(action, SYMBOLS[states[-1]])
    return chart.indexed(), log.steps, np.array(states, np.int32)


def random_word(seed):
    return np.random.default_rng(seed).integers(2, size=400).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_the_wrong_move_is_led_to_the_look_alike(seed):
    chart, steps, states = walked(random_word(seed), SUCCESSORS)
    way, astray, _ = next(c for c in contradictions(chart, NO_WALLS, steps, states) if c.certain)
    assert redirect(chart, NO_WALLS, steps, states, way[astray:])
    assert chart.links["target"].tolist() == SUCCESSORS.tolist()


def test_long_runs_that_end_both_ways_do_not_make_it_chance():
    runs = [*[SWAP] * 70, OUT, OUT, *[SWAP] * 71, OUT, OUT]
    chart, steps, states = walked([SWAP, OUT, OUT, OUT, OUT] * 4 + runs, SUCCESSORS)
    assert any(found.certain for found in contradictions(chart, NO_WALLS, steps, states))


def test_real_chance_leaves_the_chart_as_it_is():
    successors = SUCCESSORS.copy()
    successors[0, SWAP] = 0
    chart, steps, states = walked(random_word(0), successors, stray=0.4)
    ways = [found.way for found in contradictions(chart, NO_WALLS, steps, states)]
    assert ways and not any(redirect(chart, NO_WALLS, steps, states, way) for way in ways)
    assert chart.links["target"].tolist() == successors.tolist()
