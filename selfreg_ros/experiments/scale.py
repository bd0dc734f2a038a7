"""Steps, time and memory from 600 to 99,856 states."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from typing import NamedTuple

import numpy as np

from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.maze_trials import Task, tally
from selfreg_ros.experiments.timing import peak_megabytes
from selfreg_ros.report.charts import bars
from selfreg_ros.worlds import load_world, run_agent

TRIALS = 1
WORLDS = ["maze-20x30", "maze-100x100", "maze-316x316"]
STEPS_PER_STATE = 5  # well past an exact model, so that it is seen to stay exact


class Cost(NamedTuple):
    states: int
    steps_a_state: float  # to an exact model
    microseconds: float  # a step
    megabytes: float  # the whole process, with the simulator and the scoring


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--worlds", nargs="+", default=WORLDS, help="(default: %(default)s)")


def measure(spec: str, seed: int) -> Cost:
    agent, simulator = Task(spec).start(seed)
    states = simulator.world.n_states
    outcome = run_agent(agent, simulator, STEPS_PER_STATE * states)
    steps = np.inf if outcome.exact_at is None else outcome.exact_at
    microseconds = 1e6 * outcome.agent_seconds / outcome.steps
    return Cost(states, steps / states, microseconds, peak_megabytes())


def trial(spec: str, seed: int) -> Cost:
    """In a process of its own, so that the peak of memory belongs to this trial."""
    command = [sys.executable, "-m", __name__, spec, str(seed)]
    return Cost(*json.loads(subprocess.check_output(command)))


def benchmark(bench: Bench) -> Result:
    worlds = bench.options.worlds
    for spec in worlds:
        load_world(spec)  # refuses a bad name before the long run
    results = bench.map(trial, worlds)
    medians = [Cost(*np.median(runs, axis=0)) for runs in results]
    rows = [
        {
            "World": spec,
            "States": cost.states,
            "Exact": tally(run.steps_a_state < np.inf for run in runs),
            "Steps a state": cost.steps_a_state,
            "Microseconds a step": cost.microseconds,
            "Against the first": cost.microseconds / medians[0].microseconds,
            "Peak MB": max(run.megabytes for run in runs),
        }
        for spec, runs, cost in zip(worlds, results, medians, strict=True)
    ]
    notes = [f"Each trial takes {STEPS_PER_STATE} steps a state, in a process of its own."]
    return Result(rows, bars("World", ["Microseconds a step"], rows), notes)


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], int(sys.argv[2]))))
