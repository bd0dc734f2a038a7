"""Hoshino 4.5.1: batch Baum-Welch on 20,000 steps, with and without split and merge."""

from __future__ import annotations

import time
from typing import NamedTuple

import numpy as np

from selfreg_ros import Agent
from selfreg_ros.experiments import Bench, Result, ergodic
from selfreg_ros.experiments.baselines import Moves
from selfreg_ros.experiments.maze_trials import Task, tally
from selfreg_ros.report.charts import bars
from selfreg_ros.worlds import Simulator, is_exact

TRIALS = 3
WORLD, STEPS = "maze-12x10", 20_000
STATES_PER_CELL = 1.6  # the paper gives its 60 known cells 96 states
METHODS = {"Baum-Welch": None, "Baum-Welch, split and merge": "0/10", "Agent.fit": None}


class Fit(NamedTuple):
    exact: bool
    states: int
    confused: float  # share of steps given to a state that mostly stands for another cell
    seconds: float


def trial(case: tuple[str, int], seed: int) -> list[Fit]:
    """One fit for each of METHODS, all of the same walk."""
    spec, steps = case
    _, simulator = Task(spec).start(seed)
    world = simulator.world
    actions, cells = _record(simulator, steps, np.random.default_rng([seed, 1]))
    alphabet, symbols = np.unique(world.symbols[cells], return_inverse=True)
    size = round(STATES_PER_CELL * world.n_states)
    model = ergodic.random_model(size, world.n_actions, len(alphabet), seed)
    fits, began = [], time.process_time()
    for improve in (ergodic.converge, ergodic.split_and_merge):
        model = improve(model, actions, symbols)
        states = ergodic.recount(model, actions, symbols)[1].argmax(axis=1)
        fits.append(_score(states, cells, time.process_time() - began))
    began = time.process_time()
    graph = Agent.fit(world.n_actions, [(world.symbols[cells], actions)]).graph()
    exact, seconds = is_exact(graph, world), time.process_time() - began
    return [*fits, Fit(exact, len(graph.symbols), 0.0 if exact else np.nan, seconds)]


def _record(
    simulator: Simulator, steps: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Forward and random moves as in the paper, and a fifth of any action, to try the walls."""
    moves, actions, cells = Moves(simulator), [], [simulator.state]
    for kind in rng.integers(5, size=steps):
        move = moves.forward if kind % 2 else moves.random
        actions.append(move(None, rng) if kind else int(rng.integers(simulator.n_actions)))
        moves.note(actions[-1])
        simulator.step(actions[-1])
        cells.append(simulator.state)
    return np.array(actions), np.array(cells)


def _score(states: np.ndarray, cells: np.ndarray, seconds: float) -> Fit:
    """Exact means one state for each cell, leaving out states that are hardly ever decoded."""
    together = np.zeros((states.max() + 1, cells.max() + 1))
    np.add.at(together, (states, cells), 1)
    confused = 1 - together.max(axis=1).sum() / len(states)
    pairs = together > 1
    exact = pairs.sum(axis=0).max() == pairs.sum(axis=1).max() == 1
    return Fit(bool(exact), int(pairs.any(axis=1).sum()), confused, seconds)


def benchmark(bench: Bench) -> Result:
    (trials,) = bench.map(trial, [(WORLD, STEPS)])
    rows = [
        {
            "Method": method,
            "Exact": tally(fit.exact for fit in fits),
            "Paper": paper,
            "States": np.median([fit.states for fit in fits]),
            "Steps confused": np.median([fit.confused for fit in fits]),
            "Seconds": np.median([fit.seconds for fit in fits]),
        }
        for (method, paper), *fits in zip(METHODS.items(), *trials, strict=True)
    ]
    notes = [f"Medians over walks of {STEPS:,} steps in {WORLD}, which has 120 cells."]
    return Result(rows, bars("Method", ["States"], rows), notes)
