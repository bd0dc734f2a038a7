"""What drawing for RViz costs the four ROS nodes, as a share of their steps."""

from statistics import median

from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.ros_trials import run_ros_trial
from selfreg_ros.report.charts import bars

TRIALS = 1
WORLDS = ("maze-20x30", "maze-100x100")
SPELLS = 12  # with a listener, and as many without
TARGET = 0.1


def trial(world: str, seed: int) -> float:
    return run_ros_trial("drawing_cost", spells=SPELLS, world=world, seed=seed)


def benchmark(bench: Bench) -> Result:
    rows = [
        {"World": world, "Share of steps lost": median(shares), "Target": TARGET}
        for world, shares in zip(WORLDS, bench.map(trial, WORLDS), strict=True)
    ]
    notes = ["Wall-clock rates. Run it on an idle machine, with --jobs 1."]
    return Result(rows, bars("World", ["Share of steps lost", "Target"], rows), notes)
