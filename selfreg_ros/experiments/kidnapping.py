"""Steps until an agent that was moved without notice knows again where it is."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from selfreg_ros import Agent
from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.maze_trials import PATROL, Task, median_step, tally, true_ids, walk
from selfreg_ros.report.charts import bars
from selfreg_ros.worlds import Simulator

TRIALS = 10
TASKS = (
    Task("maze-20x30", config=PATROL),
    Task("maze-20x30", noise=0.1, slip=0.1, config=PATROL),
)
KIDNAPPINGS = 20  # in each trial, one after another
PATIENCE = 300  # steps after which the agent counts as lost for good
CALM = 100  # steps after each recovery, so that harm to the model has time to show


class Kidnapping(NamedTuple):
    noticed: bool  # the agent said that it was unknown
    steps: float  # until it was known and right
    same_model: bool  # still exact, with the same ids


def trial(task: Task, seed: int) -> list[Kidnapping]:
    """Empty if the world was not learned in the first place."""
    agent, simulator = task.start(seed)
    task.finish(agent, simulator)
    ids = true_ids(agent, simulator.world)
    return [] if ids is None else [_kidnap(agent, simulator, ids) for _ in range(KIDNAPPINGS)]


def _kidnap(agent: Agent, simulator: Simulator, ids: np.ndarray) -> Kidnapping:
    origin, known = simulator.state, []
    while simulator.state == origin:
        simulator.kidnap()

    def is_right() -> bool:
        status = agent.status
        known.append(status.known)
        return status.known and status.state == ids[simulator.state]

    steps = walk(agent, simulator, PATIENCE, is_right).steps
    walk(agent, simulator, CALM)
    after = true_ids(agent, simulator.world)
    return Kidnapping(not all(known), steps, after is not None and np.array_equal(after, ids))


def benchmark(bench: Bench) -> Result:
    rows = []
    for task, trials in zip(TASKS, bench.map(trial, TASKS), strict=True):
        events = [event for events in trials for event in events]
        steps = [event.steps for event in events] or [np.inf]
        rows.append(
            {
                "World": task.label,
                "Learned": tally(trials),
                "Became unknown": tally(event.noticed for event in events),
                "Median steps": median_step(steps),
                "Most steps": max(steps),
                "Same model": tally(event.same_model for event in events),
            }
        )
    draw = bars("World", ["Median steps", "Most steps"], rows, unit="steps until right again")
    return Result(rows, draw, ["The target is a median of 10 steps in the clean maze."])
