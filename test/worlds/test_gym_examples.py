import runpy
from pathlib import Path

import pytest

from selfreg_ros import Agent
from selfreg_ros.worlds import run_agent

pytest.importorskip("gymnasium")

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_pendulum_is_swung_up_by_planning():
    example = runpy.run_path(str(EXAMPLES / "pendulum.py"))
    pendulum, agent = example["GymSimulator"](example["DiscretePendulum"]()), Agent(3)
    run_agent(agent, pendulum, 40_000)
    example["travel"](agent, pendulum, 12)
    angles = example["travel"](agent, pendulum, 0)
    assert (agent.goal.state, angles[0], angles[-1], len(angles)) == ("reached", 180, 0, 13)


def test_the_four_rooms_tables_are_what_the_agent_meets():
    pytest.importorskip("minigrid")
    example = runpy.run_path(str(EXAMPLES / "four_rooms.py"))
    world, simulator = example["true_world"](), example["make_simulator"]()
    assert world.n_states == 4 * 260
    state = world.start
    for action in [2, 2, 0, 2, 2, 2, 1, 2, 1, 2, 2] * 20:
        state = world.successors[state, action]
        assert simulator.step(action) == world.symbols[state]
