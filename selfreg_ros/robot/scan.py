"""A laser scan, cleaned and placed on the robot."""

import math
from dataclasses import dataclass

import numpy as np

from selfreg_ros.robot.config import BodyConfig
from selfreg_ros.robot.geometry import Pose, wrap

MIN_COVERAGE = 0.6  # with fewer usable beams than this, a direction could hide something dark
MIN_RETURNS = 8  # a scan with fewer echoes comes from a covered or failed laser
LOOK_AHEAD_WIDTH = math.radians(30)  # the beams that must be usable before driving their way
OWN_BODY = 0.9  # echoes within this share of the radius are the robot's own posts and cables
LONGEST_SWEEP = 0.5  # seconds; some drivers leave nonsense in scan_time
SAME_SURFACE = 0.1  # metres between the ranges of neighbouring beams; well above their noise
NEIGHBOURS = 2  # beams on each side that an echo is averaged with
SECTOR_QUANTILE = 0.1  # low, so that a wall still counts when most of its beams fail as +inf


@dataclass(frozen=True)
class Scan:
    """The fields of sensor_msgs/LaserScan that matter here; `stamp` is in seconds."""

    stamp: float
    ranges: np.ndarray
    angle_min: float
    angle_max: float
    angle_increment: float
    range_min: float
    range_max: float
    scan_time: float = 0.0

    def taken_after(self, moment: float) -> bool:
        """Drivers stamp either end of the sweep, so a whole sweep must fit in."""
        sweep = min(self.scan_time, LONGEST_SWEEP) if self.scan_time > 0 else 0.0
        return self.stamp - sweep >= moment

    def beam_step(self) -> float:
        """The header's increment, unless it is missing or the array would overrun the circle."""
        gaps = max(len(self.ranges) - 1, 1)
        if 0 < abs(self.angle_increment) * (gaps - 1) <= math.tau:
            return self.angle_increment
        return (self.angle_max - self.angle_min) / gaps


class View:
    """The usable beams of one scan, in the robot's frame.

    `points` (n, 2) are the echoes. `bearings` and `distances` (m,) are taken from the robot's
    centre, and also hold the beams without an echo, at an infinite distance.
    """

    def __init__(self, scan: Scan, body: BodyConfig) -> None:
        self.scan, self.radius = scan, body.radius
        ranges = np.asarray(scan.ranges, float)
        step = scan.beam_step()
        angles = scan.angle_min + step * np.arange(len(ranges))
        if not (np.isfinite(angles).all() and step):
            ranges = angles = np.empty(0)
        self._step = abs(step)
        angles = math.radians(body.laser_yaw_deg) + (-angles if body.laser_upside_down else angles)

        empty = ranges >= (scan.range_max if scan.range_max > 0 else np.inf)
        if body.zero_is_no_return:
            empty |= ranges == 0
        ranges = np.where(np.isneginf(ranges), max(scan.range_min, 1e-3), ranges)
        echo = ~empty & (ranges > 0) & (ranges >= scan.range_min)
        ranges = _smoothed(np.where(echo, ranges, np.nan))
        x = body.laser_x + ranges[echo] * np.cos(angles[echo])
        y = body.laser_y + ranges[echo] * np.sin(angles[echo])
        outside = np.hypot(x, y) > OWN_BODY * body.radius
        x, y = x[outside], y[outside]

        self.points = np.column_stack([x, y])
        self.usable = len(x) >= MIN_RETURNS
        self.bearings = np.concatenate([np.arctan2(y, x), angles[empty]])
        self.distances = np.concatenate([np.hypot(x, y), np.full(empty.sum(), np.inf)])
        self._beams = np.concatenate([angles[echo][outside], angles[empty]])
        self._all_beams = angles

    def _covered(self, beams: np.ndarray, direction: float, width: float) -> bool:
        return _within(beams, direction, width).sum() * self._step >= MIN_COVERAGE * width

    def in_field(self, direction: float, width: float = LOOK_AHEAD_WIDTH) -> bool:
        """Whether the laser sends beams that way at all."""
        return self._covered(self._all_beams, direction, width)

    def sees(self, direction: float, width: float = LOOK_AHEAD_WIDTH) -> bool:
        return self.usable and self._covered(self._beams, direction, width)

    def sector_range(self, direction: float, width: float) -> float:
        """A low quantile of the distances that way, never one beam alone; NaN where blind."""
        distances = np.sort(self.distances[_within(self.bearings, direction, width)])
        if not self.sees(direction, width) or len(distances) < 2:
            return math.nan
        return float(distances[max(1, int(SECTOR_QUANTILE * len(distances)))])

    def clearance(self, start: Pose, end: Pose, echoes: int = 2) -> float:
        """The room left around the robot on a straight drive; NaN where blind.

        It takes `echoes` echoes to make an obstacle. What lies behind the start does not count.
        """
        direction = start.bearing(end)
        if not self.sees(direction):
            return math.nan
        along, across = Pose(start.x, start.y, direction).inverse().place(self.points).T
        gaps = np.hypot(np.maximum(along - start.distance(end), 0), across)[along > 0]
        return _nearest(gaps, echoes) - self.radius

    def turning_room(self) -> float:
        """The room left around the robot where it stands."""
        return _nearest(self.distances, 3) - self.radius


def _smoothed(ranges: np.ndarray) -> np.ndarray:
    """Each echo averaged with its neighbours on the same surface. A chair leg keeps its range."""
    padded = np.concatenate([[np.nan] * NEIGHBOURS, ranges, [np.nan] * NEIGHBOURS])
    neighbours = np.array([padded[k : k + len(ranges)] for k in range(2 * NEIGHBOURS + 1)])
    alike = np.abs(neighbours - ranges) < SAME_SURFACE
    return np.where(alike, neighbours, 0).sum(axis=0) / np.maximum(alike.sum(axis=0), 1)


def _within(angles: np.ndarray, direction: float, width: float) -> np.ndarray:
    return np.abs(wrap(angles - direction)) <= width / 2  # type: ignore[arg-type]


def _nearest(gaps: np.ndarray, echoes: int) -> float:
    return float(np.partition(gaps, echoes - 1)[echoes - 1]) if len(gaps) >= echoes else math.inf
