import runpy
from pathlib import Path

import pytest

from selfreg_ros import Agent
from selfreg_ros.worlds import is_exact, run_agent

pytest.importorskip("gymnasium")

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_pendulum_is_swung_up_by_planning():
    example = runpy.run_path(str(EXAMPLES / "pendulum.py"))
    pendulum, agent = example["GymSimulator"](example["DiscretePendulum"]()), Agent(3)
    run_agent(agent, pendulum, 10_000)
    example["travel"](agent, pendulum, 6)
    angles = example["travel"](agent, pendulum, 0)
    assert (agent.goal.state, angles[0], angles[-1], len(angles)) == (
        "reached",
        180,
        0,
        9,
    )  # 8 steps: the fewest


def test_four_rooms_is_learned_exactly():
    pytest.importorskip("minigrid")
    example = runpy.run_path(str(EXAMPLES / "four_rooms.py"))
    world, agent = example["true_world"](), Agent(3)
    run_agent(agent, example["make_simulator"](), 25_000)
    assert world.n_states == 4 * 260 and is_exact(agent.graph(), world)
