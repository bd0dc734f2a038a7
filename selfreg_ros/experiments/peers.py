"""Processor time against AALpy's hW learner and hmmlearn's Baum-Welch, side by side."""

from __future__ import annotations

import random
import time
from importlib.util import find_spec
from typing import Any

import numpy as np

from selfreg_ros import Agent
from selfreg_ros.errors import InputError
from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.maze_trials import Task, tally, walk
from selfreg_ros.experiments.timing import seconds_each
from selfreg_ros.model.baum_welch import baum_welch
from selfreg_ros.model.hmm import NO_ACTION, Hmm
from selfreg_ros.report.charts import bars
from selfreg_ros.worlds import Simulator, World, is_exact, minimal

TRIALS = 3
WORLD = "maze-20x30"
PASS_STEPS = 4000  # about as many as the agent takes to be done
ORACLE_WALK = 20  # steps in each of hW's random tests, of which it makes two a state
EXACT_MODEL, STEPS, ONE_PASS = (
    "Seconds to an exact model (AALpy hW)",
    "Steps to an exact model (AALpy hW)",
    "Baum-Welch, microseconds a step (hmmlearn)",
)


def trial(spec: str, seed: int) -> dict[str, tuple[float, float]]:
    """Our figure and the peer's for each measure; infinite where the model was not exact."""
    task = Task(spec)
    agent, simulator = task.start(seed)
    steps, seconds = task.finish(agent, simulator).exact_at or np.inf, np.inf
    if steps < np.inf:  # the same run again, without the scoring and the checks that follow
        began = time.process_time()
        walk(*task.start(seed), int(steps) + 1)
        seconds = time.process_time() - began
    peer_steps, peer_seconds = _run_hw(simulator.world, seed)
    return {
        EXACT_MODEL: (seconds, peer_seconds),
        STEPS: (steps, peer_steps),
        ONE_PASS: _time_passes(agent, simulator.world, seed),
    }


def _run_hw(world: World, seed: int) -> tuple[float, float]:
    """Steps and seconds up to the first hypothesis that is exact. Its last tests are left out."""
    from aalpy import SUL, RandomWphWOracle, run_hW

    symbols, successors = world.symbols.tolist(), world.successors.tolist()
    actions, checking = list(range(world.n_actions)), 0.0
    exact: list[tuple[float, float]] = []

    class System(SUL):
        state = world.start

        def pre(self) -> None: ...

        def post(self) -> None: ...

        def step(self, letter: int | None) -> int:
            if letter is not None:
                self.state = successors[self.state][letter]
            return symbols[self.state]

    class Oracle(RandomWphWOracle):
        def find_cex(self, hypothesis: Any) -> Any:
            nonlocal checking
            now = time.process_time()
            if not exact and is_exact(_tables(hypothesis, actions), world):
                exact.append((system.num_steps, now - began - checking))
            checking += time.process_time() - now
            return super().find_cex(hypothesis)

    random.seed(seed)  # AALpy draws from the global generator
    system, began = System(), time.process_time()
    oracle = Oracle(ORACLE_WALK, 2 * world.n_states)
    run_hW(actions, system, oracle, "moore", query_for_initial_state=False, print_level=0)
    return exact[0] if exact else (np.inf, np.inf)


def _tables(machine: Any, actions: list[int]) -> World:
    rows = {state: row for row, state in enumerate(machine.states)}
    successors = [[rows[state.transitions[action]] for action in actions] for state in rows]
    return minimal(World(np.array([state.output for state in rows]), np.array(successors)))


def _time_passes(agent: Agent, world: World, seed: int) -> tuple[float, float]:
    """hmmlearn has no actions, so it gets the learned model as a random walker would see it."""
    from hmmlearn.hmm import CategoricalHMM

    simulator = Simulator(world, seed)
    actions = np.random.default_rng([seed, 1]).integers(world.n_actions, size=PASS_STEPS)
    symbols = np.array([simulator.symbol, *map(simulator.step, actions[1:])])
    actions[0] = NO_ACTION
    hmm = agent.learner.model.hmm()
    ours = seconds_each(lambda: baum_welch(hmm, actions, symbols))

    alphabet, size = np.unique(world.symbols), len(hmm.targets)
    peer = CategoricalHMM(
        size, n_features=len(alphabet), n_iter=1, init_params="", implementation="scaling"
    )
    peer.startprob_, peer.transmat_ = np.full(size, 1 / size), _without_actions(hmm)
    peer.emissionprob_ = (hmm.symbols == alphabet).astype(float)
    began = time.process_time()
    peer.fit(np.searchsorted(alphabet, symbols)[:, None])
    return 1e6 * ours / PASS_STEPS, 1e6 * (time.process_time() - began) / PASS_STEPS


def _without_actions(hmm: Hmm) -> np.ndarray:
    size = len(hmm.targets)
    matrix = np.full((size, size), hmm.jump / size)
    np.add.at(matrix, (np.arange(size)[:, None, None], hmm.targets), hmm.weights)
    return matrix / matrix.sum(axis=1, keepdims=True)


def benchmark(bench: Bench) -> Result:
    if not (find_spec("aalpy") and find_spec("hmmlearn")):
        raise InputError("this benchmark needs its peers: pip install aalpy hmmlearn")
    (trials,), rows = bench.map(trial, [WORLD]), []
    for measure in (EXACT_MODEL, STEPS, ONE_PASS):
        ours, peer = np.array([run[measure] for run in trials]).T
        rows.append(
            {
                "Measure": measure,
                "Ours": np.median(ours),
                "Peer": np.median(peer),
                "Peer / ours": np.median(peer / ours),
            }
        )
    exact = tally(run[STEPS][1] < np.inf for run in trials)
    notes = [f"Medians in {WORLD}, on one core and after compiling. hW was exact in {exact}."]
    return Result(rows, bars("Measure", ["Peer / ours"], rows, unit="times", log=True), notes)
