"""The benchmarks. A module here that defines `benchmark(bench) -> Result` is one."""

from selfreg_ros.experiments.runner import DEFAULT_TRIALS, Bench, Result

__all__ = ["DEFAULT_TRIALS", "Bench", "Result"]
