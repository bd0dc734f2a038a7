"""Steps a second through the four ROS nodes, against an empty ring of four hops."""

from statistics import median
from typing import Any

from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.ros_trials import run_ros_trial
from selfreg_ros.report.charts import bars

TRIALS = 3
USUAL_RING, FAST_RING = "Empty ring, rclpy's default executor", "Empty ring, our executor"
SMALL = {"world": "maze-20x30", "steps": 8_000}
LARGE = {"world": "maze-100x100", "steps": 30_000}  # the whole map is there after about 20,000
CASES: dict[str, dict[str, Any]] = {
    USUAL_RING: {"event_driven": False, "steps": 8_000},
    FAST_RING: {"event_driven": True, "steps": 30_000},
    "Four nodes, 600 states": SMALL,
    "Four nodes, 10,000 states": LARGE,
}


def trial(_: None, seed: int) -> dict[str, float]:
    """All cases back to back, so that a ratio compares like conditions."""
    return {
        name: run_ros_trial("node_speed", seed=seed, **case)
        if "world" in case
        else run_ros_trial("ring_speed", **case)
        for name, case in CASES.items()
    }


def benchmark(bench: Bench) -> Result:
    (runs,) = bench.map(trial, [None])
    rows = [
        {
            "Case": name,
            "Steps a second": round(median(run[name] for run in runs)),
            "Share of default ring": median(run[name] / run[USUAL_RING] for run in runs),
            "Share of our ring": median(run[name] / run[FAST_RING] for run in runs),
        }
        for name in CASES
    ]
    notes = ["Medians of wall-clock rates. Run it on an idle machine, with --jobs 1."]
    return Result(rows, bars("Case", ["Steps a second"], rows), notes)
