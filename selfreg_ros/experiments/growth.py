"""What each feature costs at its usual size, and at ten times as many states."""

from __future__ import annotations

from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from selfreg_ros import Agent
from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.maze_trials import PATROL, Task, walk
from selfreg_ros.experiments.timing import seconds_each, step_times
from selfreg_ros.model.messages import Update
from selfreg_ros.model.model import Model
from selfreg_ros.report.charts import bars

TRIALS = 1
MAZES, ROBOTS = ("maze-20x30", "maze-75x80"), ("robot-10x12", "robot-30x40")
STEPS_PER_STATE = 10  # enough for most of the learning, in every world here


def trial(worlds: tuple[str, str], seed: int) -> dict[str, float]:
    """Milliseconds for each feature."""
    maze, robot = worlds
    learning = {
        "A step, clean": Task(maze),
        "A step, 10% noise": Task(maze, noise=0.1),
        "A step, 5% noise and 10% slip": Task(maze, noise=0.05, slip=0.1),
        "A step, robot's view": Task(robot),
    }
    seconds = {name: _mean_step(task, seed) for name, task in learning.items()}
    return {name: 1e3 * each for name, each in (seconds | _features(maze, seed)).items()}


def _mean_step(task: Task, seed: int) -> float:
    agent, simulator = task.start(seed)
    return step_times(agent, simulator, STEPS_PER_STATE * simulator.world.n_states).mean()


def _features(spec: str, seed: int) -> dict[str, float]:
    """Seconds for each thing that can be asked of an agent that is done."""
    task = Task(spec, config=PATROL)
    agent, simulator = task.start(seed)
    task.finish(agent, simulator)
    goals = cycle(np.random.default_rng(seed).permutation(agent.graph().ids).tolist())

    def plan_route() -> None:
        agent.go_to(next(goals))
        agent.cancel_goal()

    def copy_snapshot() -> None:
        Model(agent.n_actions).apply(Update.unpack(agent.learner.snapshot().pack()))

    def recover() -> None:
        simulator.kidnap()
        walk(agent, simulator, 20)

    with TemporaryDirectory() as folder:
        path = Path(folder, "agent.npz")
        calls: dict[str, Callable[[], object]] = {
            "A step on patrol": lambda: walk(agent, simulator, 1),
            "A route to a goal": plan_route,
            "graph()": agent.graph,
            "layout()": agent.layout,
            "laws()": agent.laws,
            "A snapshot, sent and applied": copy_snapshot,
            "save()": lambda: agent.save(path),
            "load()": lambda: Agent.load(path),
            "20 steps after a kidnapping": recover,
        }
        return {name: seconds_each(call) for name, call in calls.items()}


def benchmark(bench: Bench) -> Result:
    usual, large = bench.map(trial, zip(MAZES, ROBOTS, strict=True))
    rows = []
    for name in usual[0]:
        small, big = (np.median([run[name] for run in runs]) for runs in (usual, large))
        rows.append({"Feature": name, "Usual ms": small, "Tenfold ms": big, "Growth": big / small})
    notes = [f"Processor time in {' and '.join(MAZES)}; the robot's in {' and '.join(ROBOTS)}."]
    return Result(rows, bars("Feature", ["Growth"], rows, unit="times"), notes)
