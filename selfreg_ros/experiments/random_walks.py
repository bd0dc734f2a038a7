"""Fit a model to the log of a random walk, as the `fit` command does."""

from __future__ import annotations

import argparse
import time

import numpy as np

from selfreg_ros import Agent
from selfreg_ros.cli.options import positive
from selfreg_ros.experiments import Bench, Result
from selfreg_ros.report.charts import bars
from selfreg_ros.worlds import Simulator, is_exact, load_world, minimal

TRIALS = 10
WORLDS = ("maze-6x10", "maze-12x10")  # the paper's known region, and where its batch learning fails


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--steps", type=positive, default=20_000, help="(default: %(default)s)")


def trial(case: tuple[str, int], seed: int) -> tuple[bool, bool, float]:
    """Whether the model is exact, whether the walk saw every state, and the seconds of fitting."""
    name, steps = case
    world = minimal(load_world(name, seed)).disguised(seed)
    simulator = Simulator(world, seed)
    actions = np.random.default_rng([seed, 1]).integers(world.n_actions, size=steps)
    symbols = [simulator.symbol, *map(simulator.step, actions)]
    Agent(world.n_actions)  # loads the kernels outside the timed part
    began = time.process_time()
    agent = Agent.fit(world.n_actions, [(symbols, actions)])
    seconds = time.process_time() - began
    return is_exact(agent.graph(), world), bool(simulator.visited.all()), seconds


def benchmark(bench: Bench) -> Result:
    results = bench.map(trial, [(name, bench.options.steps) for name in WORLDS])
    rows = []
    for name, trials in zip(WORLDS, results, strict=True):
        exact, covered, seconds = zip(*trials, strict=True)
        rows.append(
            {
                "World": name,
                "Trials": bench.trials,
                "Walk saw every state": sum(covered),
                "Exact": sum(exact),
                "Median seconds": np.median(seconds),
            }
        )
    return Result(rows, bars("World", ["Walk saw every state", "Exact"], rows, unit="trials"))
