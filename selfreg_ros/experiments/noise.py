"""Hoshino section 5: learning while a growing share of the observations is random."""

from __future__ import annotations

from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.maze_trials import Task, learn, scores, spare_states
from selfreg_ros.report.charts import bars

TRIALS = 10
WORLD = "maze-12x10"
BUDGET = 50  # steps a transition; noise has to be outvoted
PAPER = {0.0: "exact", 0.05: "hardly affected", 0.1: "many spare states", 0.2: None, 0.3: None}


def benchmark(bench: Bench) -> Result:
    tasks = [Task(WORLD, noise, budget=BUDGET) for noise in PAPER]
    rows = [
        {
            "Noise": f"{task.noise:.0%}",
            **scores(outcomes),
            "Spare states": spare_states(outcomes),
            "Paper": PAPER[task.noise],
        }
        for task, outcomes in zip(tasks, bench.map(learn, tasks), strict=True)
    ]
    notes = [f"Medians in {WORLD}, from an empty model. The agent is not told the noise."]
    return Result(rows, bars("Noise", ["Exact at", "Done at"], rows, unit="steps"), notes)
