"""Steps to an exact model and to done, in each family of worlds, clean and noisy."""

from __future__ import annotations

import argparse
from dataclasses import asdict

from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.maze_trials import Task, learn, scores
from selfreg_ros.report.charts import bars
from selfreg_ros.worlds import load_world

TRIALS = 5
LONG = 100  # steps a transition, for small worlds without a geometry to lean on

# The median step of an exact model that we require, and the one that we aim for.
Targets = dict[Task, tuple[int | None, int | None]]
CLEAN: Targets = {
    Task("maze-20x30"): (1300, 1080),
    Task("rooms-20x30"): (1400, 1080),
    Task("torus-20x30"): (1800, 1300),
    Task("floor-20x30"): (2500, 1200),
    Task("warp-20x30"): (6000, 3700),
    Task("robot-10x12"): (4000, 1400),
    Task("tiles-6x8"): (1000, 400),
    Task("machine-100x4", budget=LONG): (9000, 3000),
}
NOISY: Targets = {
    Task("maze-20x30", noise=0.1): (5000, 2500),
    Task("maze-20x30", noise=0.2): (10_000, 3700),
    Task("maze-20x30", noise=0.05, slip=0.1): (10_000, 3700),
    Task("robot-6x6", noise=0.05, slip=0.05, budget=LONG): (6000, 1500),
    Task("maze-20x30", noise=0.3, slip=0.2): (None, 12_000),
}
TABLES: dict[str, Targets] = {"all": CLEAN | NOISY, "clean": CLEAN, "noisy": NOISY, "none": {}}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--table", choices=TABLES, default="all", help="built-in rows (default: %(default)s)")
    add("--worlds", nargs="+", default=[], metavar="WORLD", help="further worlds or world files")


def benchmark(bench: Bench) -> Result:
    for spec in bench.options.worlds:
        load_world(spec)  # refuses a bad file before the long run
    further: Targets = {Task(spec, budget=LONG): (None, None) for spec in bench.options.worlds}
    tasks = further | TABLES[bench.options.table]
    results = dict(zip(tasks, bench.map(learn, tasks), strict=True))
    rows = [
        {"World": task.label, **scores(results[task]), "Target": target, "Goal": goal}
        for task, (target, goal) in tasks.items()
    ]
    notes = ["Median steps, with actions shuffled and symbols renamed in each trial."]
    data = {task.label: [asdict(outcome) for outcome in runs] for task, runs in results.items()}
    draw = bars(
        "World", ["Exact at", "Target", "Goal"], rows, unit="steps; no bar: never", log=True
    )
    return Result(rows, draw, notes, data)
