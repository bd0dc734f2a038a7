"""Hoshino 4.2.2: steps to learn a new region with each strategy, when known and when unknown."""

from __future__ import annotations

import numpy as np

from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.baselines import FORWARD, OWN, RANDOM, Moves
from selfreg_ros.experiments.known_corner import start_in_known_corner
from selfreg_ros.experiments.maze_trials import Task, median_step, tally
from selfreg_ros.report.charts import bars
from selfreg_ros.worlds import run_agent

TRIALS = 10
TASKS = (Task("rooms-12x10"), Task("rooms-12x10", noise=0.1))
PAIRS = ((OWN, OWN), (FORWARD, OWN), (RANDOM, OWN), (OWN, FORWARD), (OWN, RANDOM))


def trial(case: tuple[Task, str, str], seed: int) -> tuple[int | None, float]:
    """The step of an exact model, and the share of the steps before it that were unknown."""
    task, when_known, when_unknown = case
    agent, simulator = start_in_known_corner(task, seed)
    moves, unknown = Moves(simulator), []
    agent.planner.plug_in(moves.strategy(when_known), moves.strategy(when_unknown))

    def note(step: int, symbol: int, action: int) -> None:
        moves.note(action)
        unknown.append(not agent.planner.model.known)

    budget = task.steps_allowed(simulator.world)
    exact_at = run_agent(agent, simulator, budget, on_step=note).exact_at
    return exact_at, float(np.mean(unknown[:exact_at]))


def benchmark(bench: Bench) -> Result:
    cases = [(task, *pair) for task in TASKS for pair in PAIRS]
    rows = [
        {
            "Case": f"{task.label}: {when_known} when known, {when_unknown} when unknown",
            "Exact": tally(exact_at is not None for exact_at, _ in runs),
            "Exact at": median_step(exact_at for exact_at, _ in runs),
            "Share unknown": np.median([share for _, share in runs]),
        }
        for (task, when_known, when_unknown), runs in zip(
            cases, bench.map(trial, cases), strict=True
        )
    ]
    notes = [
        "Median steps from a known 6x10 corner. The paper's text gives no numbers, only that its "
        "own strategy is the quickest both when known and when unknown."
    ]
    return Result(rows, bars("Case", ["Exact at"], rows, unit="steps"), notes)
