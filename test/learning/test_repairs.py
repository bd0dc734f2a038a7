"""Worlds that tempt a chart into one mistake each, and the repairs that undo it."""

import pytest
from machines import assert_exact, learn, walk

from selfreg_ros import Agent
from selfreg_ros.errors import InputError
from selfreg_ros.worlds import Disturbances, Simulator, load_world, minimal, run_agent


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["torus-3x4", "maze-1x30"])
def test_small_loops_and_long_corridors(name, seed):
    world = minimal(load_world(name, seed)).disguised(seed)
    agent, simulator = learn(world, 12_000, seed)
    assert_exact(agent.graph(), world, simulator.state)


@pytest.mark.parametrize("seed", range(6))
def test_places_that_a_warp_joins_are_told_apart(seed):
    world = minimal(load_world("warp-6x8", seed)).disguised(seed)
    agent, simulator = learn(world, 12_000, seed)
    assert_exact(agent.graph(), world, simulator.state)
    assert "no way back" not in agent.status.summary


@pytest.mark.parametrize("seed", range(4))
def test_a_small_maze_with_noise_and_slip(seed):
    world = minimal(load_world("maze-5x6", seed)).disguised(seed)
    simulator = Simulator(world, seed, Disturbances(noise=0.1, slip=0.1))
    outcome = run_agent(Agent(world.n_actions, seed), simulator, 15_000)
    assert outcome.exact and outcome.done_at


def test_a_second_world_is_learned_sooner_with_the_first_ones_laws():
    teacher, _ = learn(load_world("maze-8x8", 1), 10_000)
    laws, world = teacher.laws(), minimal(load_world("maze-6x8", 2))
    alone, taught = (
        run_agent(Agent(5, laws_from=other), Simulator(world), 5000) for other in (None, teacher)
    )
    assert taught.exact_at < 0.7 * alone.exact_at
    assert teacher.laws() == laws


def test_inherited_laws_that_do_not_hold_are_dropped():
    teacher, _ = learn(load_world("maze-6x8", 1), 10_000)
    world = minimal(load_world("machine-12x5", 2))
    agent, simulator = Agent(5, laws_from=teacher), Simulator(world)
    walk(agent, simulator, 2500)
    assert_exact(agent.graph(), world, simulator.state)
    assert agent.laws() == []
    with pytest.raises(InputError, match="5 actions, not 3"):
        Agent(3, laws_from=teacher)
