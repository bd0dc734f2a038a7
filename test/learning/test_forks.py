import numpy as np
import pytest

from selfreg_ros.learning.chart import Chart, is_chance
from selfreg_ros.learning.forks import move_forks_back
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE

ON, BACK, HOME = range(3)
START, NEAR, NEXT, FAR, BEYOND = range(5)  # NEAR and FAR look alike


def charted_with_fork_at_near(forks_after_coming_back):
    """Each of 20 rounds goes on twice. Every fourth ends BEYOND; the others go to and fro."""
    chart = Chart.blank(3, 5)
    chart.cells["symbol"] = 0, 1, 2, 1, 3
    chart.links["target"][[START, NEAR, FAR], ON] = NEAR, NEXT, BEYOND
    steps = [(NO_ACTION, START)]
    for turn in range(20):
        steps += [(ON, NEAR), (ON, NEXT if turn % 4 else BEYOND)]
        if turn % 4:
            last = BEYOND if forks_after_coming_back and turn % 4 == 1 else NEXT
            steps += [(BACK, NEAR), (ON, NEXT)] * 4 + [(BACK, NEAR), (ON, last)]
        steps.append((HOME, START))
    actions, states = np.array(steps).T.copy()
    fork = chart.links[NEAR, ON]
    fork["other"], fork["other_tries"] = BEYOND, (states == BEYOND).sum()
    return chart, actions, states


def test_a_fork_that_follows_only_one_way_in_moves_to_that_way():
    chart, actions, states = charted_with_fork_at_near(forks_after_coming_back=False)
    move_forks_back(chart, actions, states)
    fork = chart.links[START, ON]
    assert fork[["target", "tries", "other", "other_tries"]].item() == (NEAR, 15, FAR, 5)
    assert is_chance(fork) and chart.links[NEAR, ON]["other"] == NO_STATE
    assert set(states[np.flatnonzero(states == BEYOND) - 1]) == {FAR}


def test_a_fork_that_always_follows_one_way_in_is_a_wrong_target():
    chart, actions, states = charted_with_fork_at_near(forks_after_coming_back=False)
    from_start = np.flatnonzero(states[:-2] == START)
    actions[from_start[states[from_start + 2] == NEXT] + 1] = BACK  # these rounds come another way
    move_forks_back(chart, actions, states)
    assert chart.links[START, ON]["target"] == FAR
    assert (chart.links["other"] == NO_STATE).all()


@pytest.mark.parametrize("reason", ["other ways in", "no look-alike", "too few tries"])
def test_any_other_fork_stays(reason):
    chart, actions, states = charted_with_fork_at_near(reason == "other ways in")
    if reason == "no look-alike":
        chart.cells["symbol"][FAR] = 4
    states = states[:60] if reason == "too few tries" else states
    links, trail = chart.links.copy(), states.copy()
    move_forks_back(chart, actions, states)
    assert np.array_equal(chart.links, links) and np.array_equal(states, trail)
