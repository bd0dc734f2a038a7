"""Worlds with real chance: a move with two outcomes, a cell of random symbols, and pure noise."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from selfreg_ros import Agent
from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.maze_trials import PATROL, Task, tally, true_ids, walk
from selfreg_ros.model.messages import Verdict
from selfreg_ros.report.charts import bars
from selfreg_ros.worlds import Simulator, World

TRIALS = 5
STEPS_PER_STATE = 200  # of patrol; each transition is tried a few dozen times
DETOUR = 0.3  # the probability of a fork's second outcome
FORK, RANDOM_CELL, PURE_NOISE = "Two outcomes", "Random cell", "Pure noise"
KINDS = (FORK, RANDOM_CELL, PURE_NOISE)


class Finding(NamedTuple):
    right: bool  # the exact structure with its chance element or, in pure noise, "no structure"
    done: bool
    states_halfway: int
    states: int
    probability: float = np.nan  # learned for the second outcome
    attention: float = np.nan  # visits to the chance state, as a multiple of the mean state's


class Gamble(Simulator):
    """One state that shows random symbols, or whose move `action` sometimes ends `elsewhere`."""

    def __init__(self, world: World, seed: int, *, fork: bool) -> None:
        super().__init__(world, seed)
        self.rng = np.random.default_rng([seed, 1])
        others = np.delete(np.arange(world.n_states), world.start)
        self.place = int(self.rng.choice(others))
        moves = world.successors[self.place]
        self.action = int(self.rng.choice(np.flatnonzero(moves != self.place))) if fork else -1
        self.elsewhere = int(self.rng.choice(np.setdiff1d(others, [self.place, *moves])))
        self.visits = np.zeros(world.n_states, int)

    def step(self, action: int) -> int:
        forks = (self.state, action) == (self.place, self.action)
        super().step(action)
        if forks and self.rng.random() < DETOUR:
            self.kidnap(self.elsewhere)
        if self.action < 0 and self.state == self.place:
            self.symbol = int(self.rng.choice(self._alphabet))
        self.visits[self.state] += 1
        return self.symbol


def trial(case: tuple[str, str], seed: int) -> Finding:
    spec, kind = case
    agent, simulator = Task(spec, noise=float(kind == PURE_NOISE), config=PATROL).start(seed)
    world = simulator.world
    half = STEPS_PER_STATE * world.n_states // 2
    if kind == PURE_NOISE:
        halfway, states = (_states_after(agent, simulator, half) for _ in range(2))
        right = agent.learner.model.outlook.verdict == Verdict.NO_STRUCTURE
        return Finding(right, agent.done, halfway, states)

    gamble = Gamble(world, seed, fork=kind == FORK)
    halfway = _states_after(agent, gamble, half)
    gamble.visits[:] = 0
    states = _states_after(agent, gamble, half)
    attention = gamble.visits[gamble.place] / gamble.visits.mean()
    found = Finding(False, agent.done, halfway, states, attention=attention)
    if kind == RANDOM_CELL:
        symbols = np.where(np.arange(world.n_states) == gamble.place, -1, world.symbols)
        return found._replace(right=true_ids(agent, replace(world, symbols=symbols)) is not None)
    if (ids := true_ids(agent, world)) is None:
        return found
    graph = agent.graph()
    edge = graph.ids.tolist().index(ids[gamble.place]), gamble.action
    right = graph.second_successors[edge] == graph.ids.tolist().index(ids[gamble.elsewhere])
    return found._replace(right=bool(right), probability=graph.second_probabilities[edge])


def _states_after(agent: Agent, simulator: Simulator, steps: int) -> int:
    walk(agent, simulator, steps)
    return len(agent.graph(unreachable=True).symbols)


def benchmark(bench: Bench) -> Result:
    spec, rows = "maze-12x10", []
    for kind, runs in zip(KINDS, bench.map(trial, [(spec, kind) for kind in KINDS]), strict=True):
        learned = [run.probability for run in runs if run.right]
        rows.append(
            {
                "Case": kind,
                "Right": tally(run.right for run in runs),
                "Done": tally(run.done for run in runs),
                "States halfway": np.median([run.states_halfway for run in runs]),
                "States at the end": np.median([run.states for run in runs]),
                "Learned probability": np.median(learned) if learned else None,
                "Visits / mean": np.median([run.attention for run in runs]),
            }
        )
    notes = [
        f"Medians after {STEPS_PER_STATE} steps a state in {spec}. The second outcome's true "
        f"probability is {DETOUR}. In pure noise, right means that the agent reports no structure."
    ]
    draw = bars("Case", ["States halfway", "States at the end"], rows, unit="states")
    return Result(rows, draw, notes)
