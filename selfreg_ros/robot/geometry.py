"""Poses in the plane: x forward, y left, angles counter-clockwise in radians."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

QUARTER = math.pi / 2


def wrap(angle: float) -> float:
    """The same direction in [-pi, pi). Works on arrays too."""
    return (angle + math.pi) % math.tau - math.pi


class Pose(NamedTuple):
    """A frame placed in a parent frame."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    def then(self, local: Pose) -> Pose:
        """Where `local`, given in this frame, lies in the parent frame."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return Pose(
            self.x + cos * local.x - sin * local.y,
            self.y + sin * local.x + cos * local.y,
            wrap(self.yaw + local.yaw),
        )

    def inverse(self) -> Pose:
        return Pose(yaw=-self.yaw).then(Pose(-self.x, -self.y))

    def to(self, other: Pose) -> Pose:
        """`other` as seen from this frame."""
        return self.inverse().then(other)

    def distance(self, other: Pose) -> float:
        return math.hypot(other.x - self.x, other.y - self.y)

    def bearing(self, other: Pose) -> float:
        return math.atan2(other.y - self.y, other.x - self.x)

    def rotate(self, vectors: np.ndarray) -> np.ndarray:
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return vectors @ np.array([[cos, sin], [-sin, cos]])

    def place(self, points: np.ndarray) -> np.ndarray:
        """(n, 2) points of this frame, in the parent frame."""
        return self.rotate(points) + np.array([self.x, self.y])
