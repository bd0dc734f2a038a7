"""Hoshino 4.2.2: steps to learn a new region with each strategy, when known and when unknown."""

from __future__ import annotations

from copy import deepcopy

import numpy as np

from selfreg_ros import Agent
from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.baselines import FORWARD, OWN, RANDOM, Moves
from selfreg_ros.experiments.known_corner import start_in_known_corner
from selfreg_ros.experiments.maze_trials import Task, median_step, tally
from selfreg_ros.report.charts import bars
from selfreg_ros.worlds import Simulator, run_agent

TRIALS = 5
TASKS = (Task("rooms-12x10", budget=10), Task("rooms-12x10", noise=0.1, budget=10))
PAIRS = ((OWN, OWN), (FORWARD, OWN), (RANDOM, OWN), (OWN, FORWARD), (OWN, RANDOM))


def trial(task: Task, seed: int) -> list[tuple[int | None, float]]:
    """One run for each of PAIRS, all from the same lesson."""
    start = start_in_known_corner(task, seed)
    return [_run(task, *deepcopy(start), *pair) for pair in PAIRS]


def _run(
    task: Task, agent: Agent, simulator: Simulator, when_known: str, when_unknown: str
) -> tuple[int | None, float]:
    """The step of an exact model, and the share of the steps before it that were unknown."""
    moves, unknown = Moves(simulator), []
    agent.planner.plug_in(moves.strategy(when_known), moves.strategy(when_unknown))

    def note(step: int, symbol: int, action: int) -> None:
        moves.note(action)
        unknown.append(not agent.planner.model.known)

    budget = task.steps_allowed(simulator.world)
    exact_at = run_agent(agent, simulator, budget, on_step=note).exact_at
    return exact_at, float(np.mean(unknown[:exact_at]))


def benchmark(bench: Bench) -> Result:
    rows = [
        {
            "Case": f"{task.label}: {when_known} when known, {when_unknown} when unknown",
            "Exact": tally(exact_at is not None for exact_at, _ in runs),
            "Exact at": median_step(exact_at for exact_at, _ in runs),
            "Share unknown": np.median([share for _, share in runs]),
        }
        for task, trials in zip(TASKS, bench.map(trial, TASKS), strict=True)
        for (when_known, when_unknown), *runs in zip(PAIRS, *trials, strict=True)
    ]
    notes = [
        "Median steps from a known 6x10 corner. The paper's text gives no numbers, only that its "
        "own strategy is the quickest both when known and when unknown."
    ]
    return Result(rows, bars("Case", ["Exact at"], rows, unit="steps"), notes)
