from collections import Counter

import numpy as np
import pytest
from machines import corridor, distances, model_of, random_machine, update_of

from selfreg_ros.model.rows import EXPLORE, SETTLED, VERIFY
from selfreg_ros.planning.identification import ENOUGH, identify
from selfreg_ros.planning.planner import Planner
from selfreg_ros.planning.search import Search
from selfreg_ros.worlds import World


def end_of(route, machine, state):
    for row, action in reversed(route):
        assert row == state
        state = machine.successors[state, action]
    return state


def bits(symbols, weights):
    shares = Counter()
    for symbol, weight in zip(symbols, weights, strict=True):
        shares[symbol] += weight
    return -sum(share * np.log2(share) for share in shares.values())


@pytest.mark.parametrize("seed", range(10))
def test_routes_are_shortest_and_exist_only_where_there_is_a_way(seed):
    rng, search = np.random.default_rng(seed), Search()
    machine = World(np.arange(30), rng.integers(-1, 30, size=(30, 2), dtype=np.int32))
    model, steps = model_of(machine, {0: 1.0}), distances(machine.successors, 0)
    for goal in range(1, 30):
        route = search.to_state(model, goal)
        assert len(route) == steps.get(goal, 0)
        assert end_of(route, machine, 0) == (goal if goal in steps else 0)


@pytest.mark.parametrize("seed", range(10))
def test_exploration_heads_for_the_nearest_of_the_most_urgent_open_ends(seed):
    rng = np.random.default_rng(seed)
    machine, needs = random_machine(rng, 30, 3, 4), np.full((30, 3), SETTLED)
    needs.flat[rng.choice(90, 12, replace=False)] = rng.choice([EXPLORE, VERIFY, VERIFY], 12)
    route = Search().to_open_end(model_of(machine, {0: 1.0}, needs))
    steps, urgent = distances(machine.successors, 0), np.argwhere(needs == needs.min()).tolist()
    assert route[0] in urgent
    assert end_of(route[1:], machine, 0) == route[0][0]
    assert len(route) == 1 + min(steps[row] for row, _ in urgent)


def test_identification_takes_the_most_telling_action():
    compared = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        machine, weights = random_machine(rng, 20, 4, 3), np.sort(rng.dirichlet([3] * 5))[::-1]
        told = [bits(machine.symbols[machine.successors[:5, a]], weights) for a in range(4)]
        if max(told) >= ENOUGH * bits(range(5), weights):  # else it looks further ahead
            compared += 1
            action = identify(model_of(machine, dict(enumerate(weights))), rng)
            assert told[action] == pytest.approx(max(told), rel=1e-5)
    assert compared >= 30


def test_identification_looks_as_far_ahead_as_it_must():
    # Two like corridors with unlike ends. Only action 2 goes on; the others go back to the start.
    states = np.arange(60, dtype=np.int32)
    onward = np.where(states % 30 == 29, states, states + 1)
    successors = np.stack((states // 30 * 30, states // 30 * 30, onward), axis=1)
    model = model_of(World((states == 59).astype(int), successors), {5: 0.5, 35: 0.5})
    assert {identify(model, np.random.default_rng(seed)) for seed in range(5)} == {2}


def test_a_goal_reports_progress_and_follows_a_merge():
    machine = World(np.arange(6), np.array([[s, (s + 1) % 6] for s in range(6)], np.int32))
    planner = Planner(2)
    planner.apply(update_of(machine, {0: 1.0})._replace(merges=np.array([7, 103], np.int32)))
    assert planner.go_to(8).state == "unknown"
    assert planner.go_to(7).state == "active"
    assert planner.plan() == [100, 101, 102, 103]
    for state in range(3):
        assert planner.goal[2:4] == (3 - state, state)
        assert planner.choose() == 1
        planner.apply(update_of(machine, {state + 1: 1.0}))
    assert planner.goal == ("reached", 7, 0, 3, 1.0)
    planner.go_to(100)
    planner.cancel_goal()
    assert planner.goal.state == "cancelled" and planner.plan() == []


def test_in_doubt_amid_lookalikes_a_goal_is_entered_again_from_the_nearer_end():
    def believe(belief):
        update = update_of(corridor(7), belief)
        planner.apply(update._replace(known=True, outlook=update.outlook._replace(slip=0.1)))

    planner = Planner(2)
    believe({2: 0.6, 3: 0.4})  # as after five blind steps from the far end
    assert planner.go_to(102).state == "active"
    for action, state in [(0, 1), (0, 0), (1, 1)]:
        assert planner.choose() == action
        believe({state: 1.0})
    assert planner.choose() == 1
    believe({2: 0.9, 1: 0.1})  # no way in could do better than one blind step
    assert (planner.goal.state, planner.goal.certainty) == ("reached", 0.9)
