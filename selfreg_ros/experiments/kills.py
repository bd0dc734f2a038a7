"""kill -9 of the four ROS nodes at random moments: what is lost, and what is done twice."""

import argparse
import random
from typing import Any

from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.ros_trials import run_ros_trial

TRIALS = 1
NODES = ("world", "estimator", "learner", "planner")
MEAN_GAP = 40  # steps between kills; 50 of them then span the mapping of a 20x30 maze


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kills", type=int, default=50, help="in each trial (default: 50)")
    parser.add_argument("--world", default="maze-20x30", help="default: maze-20x30")


def trial(options: argparse.Namespace, seed: int) -> dict[str, Any]:
    victims = random.Random(seed).choices(NODES, k=max(options.kills, 1))
    return run_ros_trial(
        "survive_kills", world=options.world, seed=seed, victims=victims, mean_gap=MEAN_GAP
    )


def benchmark(bench: Bench) -> Result:
    (runs,) = bench.map(trial, [bench.options])
    rows = [{key.replace("_", " ").capitalize(): run[key] for key in run} for run in runs]
    return Result(rows, notes=["The pause is in seconds, from a restart to the next steps."])
