"""From a scan to an observation symbol."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from selfreg_ros.robot.config import BodyConfig, SensorConfig
from selfreg_ros.robot.geometry import QUARTER
from selfreg_ros.robot.scan import Scan, View

BLIND_RETRIES = 3  # scans to wait for a sector whose beams failed, before calling it a wall
NO_LIMITS = (math.inf,) * 4


class Arrival(NamedTuple):
    """The robot is at rest, and observation `step` is due.

    `limits` are the distances ahead, left, behind and right beyond which the motion node will not
    go. They are shown as walls, so that what the agent sees agrees with what it can do.
    """

    episode: int
    step: int
    stamp: float
    limits: tuple[float, ...] = NO_LIMITS

    def pack(self) -> list[int]:
        seconds, nanoseconds = divmod(int(self.stamp * 1e9), 10**9)
        millimetres = [round(min(limit * 1000, 2**31 - 1)) for limit in self.limits]
        return [self.episode, self.step, seconds, nanoseconds, *millimetres]

    @classmethod
    def unpack(cls, data: Sequence[int]) -> Arrival:
        if len(data) != 8 or min(data) < 0:
            raise ValueError("expected [episode, step, sec, nanosec] and four limits, none below 0")
        return cls(data[0], data[1], data[2] + data[3] / 1e9, tuple(mm / 1000 for mm in data[4:]))


class Sensor:
    """Answers each arrival once, from a scan taken after it."""

    def __init__(self, body: BodyConfig, config: SensorConfig) -> None:
        self.body, self.config = body, config
        self._directions = np.radians(config.sectors_deg)
        self._width = math.radians(config.sector_width_deg)
        self._edges = np.array(config.bins_cells) * body.cell_size
        self.scan: Scan | None = None
        self.due: Arrival | None = None
        self._last: Arrival | None = None
        self._retries = 0

    def ranges(self, view: View, limits: Sequence[float] = NO_LIMITS) -> np.ndarray:
        """The distance in each sector, NaN where the laser is blind."""
        seen = [view.sector_range(direction, self._width) for direction in self._directions]
        facing = np.cos(self._directions[:, None] - QUARTER * np.arange(4))
        to_limits = np.array(limits) / np.maximum(facing, 1e-9)
        return np.minimum(seen, to_limits.min(axis=1))

    def symbol(self, ranges: np.ndarray) -> int:
        """One digit a sector: 0 in the farthest bin, and the highest when nearest or blind."""
        digits = (np.nan_to_num(ranges, nan=0.0)[:, None] < self._edges).sum(axis=1)
        return int(digits @ (len(self._edges) + 1) ** np.arange(len(digits)))

    def on_arrival(self, arrival: Arrival) -> list[int] | None:
        """Returns the observation [episode, step, symbol] as soon as there is one."""
        if arrival == self._last:
            return None
        self.due = self._last = arrival
        self._retries = BLIND_RETRIES
        return self._observe()

    def on_scan(self, scan: Scan) -> list[int] | None:
        self.scan = scan
        return self._observe()

    def _observe(self) -> list[int] | None:
        if self.due is None or self.scan is None or not self.scan.taken_after(self.due.stamp):
            return None
        view = View(self.scan, self.body)
        if not view.usable:
            return None
        ranges = self.ranges(view, self.due.limits)
        failed = any(view.in_field(d, self._width) for d in self._directions[np.isnan(ranges)])
        if failed and self._retries:
            self._retries -= 1
            return None
        arrival, self.due = self.due, None
        return [arrival.episode, arrival.step, self.symbol(ranges)]
