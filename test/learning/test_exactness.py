"""Whenever the agent says that it is done, its model is compared with the true world."""

import numpy as np
import pytest
from machines import assert_exact, corridor, learn, random_machine

from selfreg_ros import AgentConfig
from selfreg_ros.worlds import World, load_world

FAMILIES = "maze-5x6 rooms-6x7 floor-6x7 torus-5x6 warp-5x6 robot-3x4 tiles-4x4 machine-15x3"


def ring(lookalikes):
    """One action, and one cell that looks different."""
    states = np.arange(lookalikes + 1, dtype=np.int32)
    return World((states == lookalikes).astype(int), np.roll(states, -1)[:, None])


def ladder(lookalikes):
    """One action climbs and the other falls to the foot, so no random word gets to the top."""
    states = np.arange(lookalikes + 1, dtype=np.int32)
    successors = np.stack((np.roll(states, -1), 0 * states), axis=1)
    return World((states == lookalikes).astype(int), successors)


@pytest.mark.parametrize("name", FAMILIES.split())
def test_each_family_is_learned_whatever_actions_and_symbols_are_called(name):
    world = load_world(name, seed=3).disguised(3)
    assert_exact(learn(world, 10_000)[0].graph(), world)


@pytest.mark.parametrize("seed", range(24))
def test_random_small_machines(seed):
    rng = np.random.default_rng(seed)
    world = random_machine(rng, 1 + seed // 3, 1 + seed % 3, rng.integers(2, 6))
    assert_exact(learn(world, 6000, seed)[0].graph(), world)


def test_fifty_actions():
    world = random_machine(np.random.default_rng(0), 4, 50, 3)
    assert_exact(learn(world, 15_000)[0].graph(), world)


def test_a_thousand_symbols():
    states = np.arange(1000, dtype=np.int32)
    world = World(np.random.default_rng(0).permutation(1000), np.roll(states, -1)[:, None])
    graph = learn(world, 30_000)[0].graph()
    learned = zip(graph.symbols, graph.symbols[graph.successors[:, 0]], strict=True)
    assert sorted(learned) == sorted(zip(world.symbols, np.roll(world.symbols, -1), strict=True))


def test_symbols_of_all_32_bits():
    successors = random_machine(np.random.default_rng(0), 5, 2, 1).successors
    world = World(np.array([0, 2**31 - 1, 2**31, 2**32 - 1, 2**32 - 2]), successors)
    agent, _ = learn(world, 6000)
    assert_exact(agent.graph(), world)
    assert set(agent.experience()[0][0]) == set(world.symbols)


@pytest.mark.parametrize("lookalikes", [3, 20, 64])
@pytest.mark.parametrize("shape", [ring, corridor, ladder])
def test_runs_of_lookalikes_are_seen_through(shape, lookalikes):
    world = shape(lookalikes)
    assert_exact(learn(world, 16_000)[0].graph(), world)


def test_a_greater_depth_sees_through_a_longer_run():
    world = corridor(140)  # either end is beyond the default depth
    assert_exact(learn(world, 30_000, config=AgentConfig(test_depth=140))[0].graph(), world)


def test_a_trap_is_learned_and_reported():
    # Every action leads from the first two states into the last three, and none leads back.
    world = World(np.arange(5), np.array([[1, 1], [2, 2], [3, 2], [4, 2], [2, 3]], np.int32))
    agent, simulator = learn(world, 6000)
    assert_exact(agent.graph(), world, simulator.state)
    assert "no way back" in agent.status.summary
    whole = agent.graph(unreachable=True)
    assert sorted(whole.symbols[~whole.reachable]) == [0, 1]
    assert agent.go_to(whole.ids[~whole.reachable][0]).state == "unreachable"
