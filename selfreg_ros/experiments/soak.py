"""A million noisy steps in one maze: is the model still exact, and does a step cost the same?"""

from __future__ import annotations

import argparse
import time
from typing import NamedTuple

import numpy as np

from selfreg_ros.cli.options import positive
from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.maze_trials import PATROL, Task, tally, true_ids, walk
from selfreg_ros.report.charts import bars

TRIALS = 1
TASK = Task("maze-20x30", noise=0.1, slip=0.1, config=PATROL)
STRETCHES = 5
LOOKS = 10  # at the model, in each stretch


class Stretch(NamedTuple):
    exact: list[bool]  # at each look
    states: int
    microseconds: float  # of processor time a step, with the simulator's
    logged: int  # steps of raw experience that are kept


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--steps", type=positive, default=1_000_000, help="(default: %(default)s)")


def trial(case: tuple[Task, int], seed: int) -> list[Stretch]:
    """The stretches begin once the agent is done."""
    task, steps = case
    agent, simulator = task.start(seed)
    task.finish(agent, simulator)
    between_looks, stretches = max(1, steps // (STRETCHES * LOOKS)), []
    for _ in range(STRETCHES):
        exact, seconds = [], 0.0
        for _ in range(LOOKS):
            began = time.process_time()
            walk(agent, simulator, between_looks)
            seconds += time.process_time() - began
            exact.append(true_ids(agent, simulator.world) is not None)
        states, cost = len(agent.graph().symbols), 1e6 * seconds / (LOOKS * between_looks)
        stretches.append(Stretch(exact, states, cost, agent.learner.log.length))
    return stretches


def benchmark(bench: Bench) -> Result:
    steps = bench.options.steps
    (trials,) = bench.map(trial, [(TASK, steps)])
    rows = [
        {
            "Steps after done": f"{number * steps // STRETCHES:,}",
            "Looks exact": tally(look for stretch in stretches for look in stretch.exact),
            "States": np.median([stretch.states for stretch in stretches]),
            "Microseconds a step": np.median([stretch.microseconds for stretch in stretches]),
            "Steps in the log": np.median([stretch.logged for stretch in stretches]),
        }
        for number, stretches in enumerate(zip(*trials, strict=True), 1)
    ]
    draw = bars("Steps after done", ["Microseconds a step"], rows)
    return Result(rows, draw, [f"A patrolling agent in {TASK.label}."])
