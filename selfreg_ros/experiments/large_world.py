"""Hoshino 4.5.1: a 20x30 maze, learned from a known 6x10 corner and from nothing."""

from __future__ import annotations

from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.known_corner import start_in_known_corner
from selfreg_ros.experiments.maze_trials import Task, learn, scores
from selfreg_ros.report.charts import bars
from selfreg_ros.worlds import Outcome

TRIALS = 10
PAPER_STEPS = 3723
CASES = [(Task(world), corner) for world in ("maze-20x30", "rooms-20x30") for corner in (1, 0)]


def trial(case: tuple[Task, int], seed: int) -> Outcome:
    task, knows_corner = case
    return task.finish(*start_in_known_corner(task, seed)) if knows_corner else learn(task, seed)


def benchmark(bench: Bench) -> Result:
    rows = [
        {
            "Case": f"{task.label}, from {'a known corner' if knows_corner else 'nothing'}",
            **scores(outcomes),
            "Paper": PAPER_STEPS if knows_corner else None,
        }
        for (task, knows_corner), outcomes in zip(CASES, bench.map(trial, CASES), strict=True)
    ]
    notes = ["Median steps. The paper's figure is one run, to an exact model of 587 states."]
    return Result(rows, bars("Case", ["Exact at", "Paper"], rows, unit="steps"), notes)
