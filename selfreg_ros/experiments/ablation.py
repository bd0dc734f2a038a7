"""What we added to Hoshino's learner, switched off one part at a time."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from selfreg_ros import AgentConfig
from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.maze_trials import Task, learn, median_step, tally
from selfreg_ros.report.charts import bars

TRIALS = 3
BUDGET = 10  # steps a transition; a run that fails takes all of them
TASKS = (
    Task("maze-10x10"),
    Task("torus-10x10"),
    Task("warp-10x10"),
    Task("floor-10x10"),
    Task("robot-5x5"),
    Task("machine-30x3"),
    Task("maze-10x10", noise=0.1),
)
WITHOUT: dict[str, dict[str, Any]] = {
    "nothing": {},
    "laws": {"use_laws": False},
    "rivals": {"rivals": 1},
    "repair": {"repair": False},
    "lag": {"lag": 0},
    "probe": {"probe": False},
    "siblings": {"siblings": False},
    "refolds": {"refolds": False},
}


def benchmark(bench: Bench) -> Result:
    configs = [AgentConfig(**settings) for settings in WITHOUT.values()]
    cases = [replace(task, budget=BUDGET, config=config) for config in configs for task in TASKS]
    results, rows = iter(bench.map(learn, cases)), []
    for part in WITHOUT:
        runs = {task.label: next(results) for task in TASKS}
        medians = {name: median_step(run.exact_at for run in each) for name, each in runs.items()}
        every = [run for each in runs.values() for run in each]
        totals = {
            "Exact": tally(run.exact for run in every),
            "Falsely done": sum(run.falsely_done for run in every),
        }
        rows.append({"Without": part, **medians, **totals})
    draw = bars(
        "Without", [task.label for task in TASKS], rows, unit="steps; no bar: never", log=True
    )
    return Result(rows, draw, ["Median step of an exact model."])
