"""The longest single step at 600 states, and the time from a second start to the first action."""

from __future__ import annotations

import subprocess
import sys
import time

import numpy as np

from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.maze_trials import Task
from selfreg_ros.experiments.timing import step_times
from selfreg_ros.report.charts import bars

TRIALS = 3
TASKS = (
    Task("maze-20x30"),
    Task("maze-20x30", noise=0.1),
    Task("maze-20x30", noise=0.2),
    Task("maze-20x30", noise=0.05, slip=0.1),
    Task("warp-20x30"),
    Task("robot-10x15"),
)
FIRST_ACTION = "from selfreg_ros import Agent; print(Agent(5).step(0), flush=True)"


def trial(task: Task, seed: int) -> np.ndarray:
    """Milliseconds of each step."""
    agent, simulator = task.start(seed)
    return 1e3 * step_times(agent, simulator, task.steps_allowed(simulator.world))


def seconds_to_first_action() -> float:
    """By the wall clock, from starting Python."""
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", FIRST_ACTION], stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        answered = process.stdout.readline()
        return time.perf_counter() - began if answered else np.inf


def benchmark(bench: Bench) -> Result:
    rows = []
    for task, trials in zip(TASKS, bench.map(trial, TASKS), strict=True):
        times = np.concatenate(trials)
        rows.append(
            {
                "World": task.label,
                "Mean ms": times.mean(),
                "99.9% ms": np.quantile(times, 0.999),
                "Longest ms": times.max(),
            }
        )
    starts = [seconds_to_first_action() for _ in range(1 + bench.trials)][1:]
    notes = [
        "Processor time of every step of every trial, until done.",
        f"Second start, to the first action: {np.median(starts):.2f} s by the wall clock.",
    ]
    draw = bars("World", ["Mean ms", "99.9% ms", "Longest ms"], rows, unit="ms", log=True)
    return Result(rows, draw, notes, {"start_seconds": starts})
