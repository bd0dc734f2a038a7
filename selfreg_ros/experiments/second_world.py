"""Steps to an exact model of a second world, with and without the laws of a first."""

from __future__ import annotations

from dataclasses import replace

from selfreg_ros import Agent
from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.maze_trials import Task, median_step
from selfreg_ros.report.charts import bars
from selfreg_ros.worlds import Disturbances, Outcome, Simulator, load_world, minimal

TRIALS = 10
CASES = (  # the first world, and the second
    ("maze-12x10", Task("maze-6x10")),
    ("maze-12x10", Task("maze-20x30")),
    ("maze-12x10", Task("maze-6x10", noise=0.1)),
    ("robot-6x6", Task("robot-5x5")),
)
COLUMNS = ["From nothing", "With the laws"]


def trial(case: tuple[str, Task], seed: int) -> list[Outcome]:
    first, second = case
    teacher = _learn(replace(second, world=first), seed + 1)[0]
    return [_learn(second, seed, other)[1] for other in (None, teacher)]


def _learn(task: Task, seed: int, teacher: Agent | None = None) -> tuple[Agent, Outcome]:
    """Without disguise, since both worlds must use the same actions and symbols."""
    world = minimal(load_world(task.world, seed))
    agent = Agent(world.n_actions, seed, laws_from=teacher)
    return agent, task.finish(agent, Simulator(world, seed, Disturbances(task.noise, task.slip)))


def benchmark(bench: Bench) -> Result:
    rows = [
        {"First world": first, "Second world": second.label}
        | {name: median_step(run[i].exact_at for run in runs) for i, name in enumerate(COLUMNS)}
        for (first, second), runs in zip(CASES, bench.map(trial, CASES), strict=True)
    ]
    return Result(rows, bars("Second world", COLUMNS, rows, unit="steps"), ["Median steps."])
