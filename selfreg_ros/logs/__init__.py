"""Recorded actions and observations: reading them, and judging a model by them."""

from __future__ import annotations

from pathlib import Path

from selfreg_ros.logs.bag import is_bag, read_bag
from selfreg_ros.logs.log import Log
from selfreg_ros.logs.spreadsheet import read_csv

__all__ = ["Log", "read_log"]


def read_log(path: str | Path, *, namespace: str | None = None) -> Log:
    """A CSV file or a rosbag2. `namespace` chooses among several agents in one bag."""
    path = Path(path)
    return read_bag(path, namespace) if is_bag(path) else read_csv(path)
