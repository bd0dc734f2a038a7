"""Squaring up: the robot's heading and place, measured against the surfaces that it sees."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from selfreg_ros.robot.geometry import QUARTER, Pose, wrap
from selfreg_ros.robot.scan import View

REACH = 4.0  # metres; beyond it the beams lie too far apart to show a surface
MAX_POINTS = 400  # bounds the cost for dense lasers
PATCH = 0.13  # radius over which a surface is fitted: several times a cheap laser's noise
FLATNESS = 0.2  # a patch is flat when its variance across is below this share of that along
WALL_SPREAD = math.radians(6)  # how far the normals of one straight wall scatter
WALL_SHARE = 0.3  # of all surfaces must line up before they count as the room's walls
MATCH_GATES = (0.25, 0.2, 0.12, 0.08, 0.06, 0.06)  # metres, one round of matching each
NORMAL_WEIGHT = 0.2  # metres that a unit of difference in normals costs; parts a wall's two faces
ODOMETRY_WEIGHT = 1.0  # in matched points; holds what the walls leave open, as along a corridor
SEEN_THROUGH = 0.15  # metres by which a beam must pass a remembered surface to contradict it
WALL_THICKNESS = 0.3  # in cells; the most by which opposite faces may disagree about the grid
ON_GRID = 0.8  # how sharply the walls must agree on one grid line, from 0 to 1


class Surfaces(NamedTuple):
    """Smoothed echoes on flat things, (n, 2), and their unit normals towards the viewer."""

    points: np.ndarray
    normals: np.ndarray

    def placed(self, pose: Pose) -> Surfaces:
        return Surfaces(pose.place(self.points), pose.rotate(self.normals))

    def features(self) -> np.ndarray:
        """(n, 4): near each other only where both place and facing agree."""
        return np.hstack([self.points, NORMAL_WEIGHT * self.normals])


def surfaces(view: View) -> Surfaces:
    points = view.points[np.hypot(*view.points.T) < REACH]
    points = points[:: len(points) // MAX_POINTS + 1]
    x, y = points.T
    squares = x * x + y * y
    near = squares[:, None] + squares - 2 * points @ points.T < PATCH**2
    count = near.sum(axis=1)
    mx, my, xx, xy, yy = (near @ np.column_stack([x, y, x * x, x * y, y * y])).T / count
    xx, xy, yy = xx - mx * mx, xy - mx * my, yy - my * my
    total, contrast = xx + yy, np.hypot(xx - yy, 2 * xy)
    flat = (count >= 4) & (total - contrast < FLATNESS * (total + contrast))
    angle = np.arctan2(2 * xy, xx - yy) / 2 + QUARTER
    normals = np.column_stack([np.cos(angle), np.sin(angle)])
    normals[(normals * points).sum(axis=1) > 0] *= -1
    return Surfaces(np.column_stack([mx, my])[flat], normals[flat])


def wall_angle(seen: Surfaces) -> float | None:
    """The direction of the main walls, within 45 degrees either way; None without any.

    `seen` is centred on the robot. Far echoes weigh more, since each stands for more wall.
    """
    weights = np.hypot(*seen.points.T)
    folded = 4 * np.arctan2(seen.normals[:, 1], seen.normals[:, 0])

    def support(centre: np.ndarray) -> np.ndarray:
        return weights * np.exp((np.cos(folded - centre) - 1) / (4 * WALL_SPREAD) ** 2)

    trials = np.linspace(-math.pi, math.pi, 30, endpoint=False)
    best = trials[support(trials[:, None]).sum(axis=1).argmax()]
    for _ in range(4):
        best = np.angle(support(best) @ np.exp(1j * folded))
    return float(best / 4) if support(best).sum() > WALL_SHARE * weights.sum() else None


def off_centre(seen: Surfaces, cell_size: float, one_face_is_enough: bool) -> Pose:
    """The shift that puts the walls of `seen`, squared and centred on the robot, on cell edges.

    Along an axis whose walls do not fit the cells there is no shift.
    """
    nearby = np.hypot(*seen.points.T) < 3 * cell_size
    shift = [0.0, 0.0]
    for axis in (0, 1):
        phases = []
        for facing in (1, -1):
            face = nearby & (seen.normals[:, axis] * facing > math.cos(2 * WALL_SPREAD))
            if face.sum() >= 5:
                phase = np.exp(1j * math.tau * (0.5 - seen.points[face, axis] / cell_size)).mean()
                phases += [phase / abs(phase)] if abs(phase) > ON_GRID else []
        if len(phases) == 2:
            fits = abs(np.angle(phases[0] / phases[1])) < math.tau * WALL_THICKNESS
        else:
            fits = one_face_is_enough and len(phases) == 1
        if fits:
            shift[axis] = float(np.angle(sum(phases))) / math.tau * cell_size
    return Pose(*shift)


def match(seen: Surfaces, remembered: Surfaces, guess: Pose) -> Pose:
    """The pose near `guess` at which `seen` lies on `remembered` (point-to-line ICP)."""
    if not len(remembered.points):
        return guess
    tree = cKDTree(remembered.features())
    pose = guess
    for gate in MATCH_GATES:
        placed = seen.placed(pose)
        gaps, twins = tree.query(placed.features(), distance_upper_bound=gate)
        points, twins = placed.points[np.isfinite(gaps)], twins[np.isfinite(gaps)]
        normals = remembered.normals[twins]
        errors = ((remembered.points[twins] - points) * normals).sum(axis=1)
        turning = (points[:, 0] - pose.x) * normals[:, 1] - (points[:, 1] - pose.y) * normals[:, 0]
        slopes = np.column_stack([normals, turning])
        weighted = slopes.T / (1 + (3 * errors / gate) ** 2)
        strayed = np.array([guess.x - pose.x, guess.y - pose.y, wrap(guess.yaw - pose.yaw)])
        dx, dy, turn = np.linalg.solve(
            weighted @ slopes + ODOMETRY_WEIGHT * np.eye(3),
            weighted @ errors + ODOMETRY_WEIGHT * strayed,
        ).tolist()
        pose = Pose(pose.x + dx, pose.y + dy, wrap(pose.yaw + turn))
    return pose


def novelty(seen: Surfaces, remembered: Surfaces) -> float:
    """The share of the surfaces seen that were not there before; both in one frame."""
    if not len(seen.points) or not len(remembered.points):
        return 0.0
    return float((cKDTree(remembered.features()).query(seen.features())[0] > PATCH).mean())


def contradiction(view: View, remembered: Surfaces, pose: Pose) -> float:
    """The share of remembered surfaces that the laser now sees through.

    Things that have come into view count for nothing, so passers-by do not raise it.
    """
    points = pose.inverse().place(remembered.points)
    echoes = np.isfinite(view.distances)  # a missing echo may be a failed reading
    if not len(points) or not echoes.any():
        return 0.0
    bearings = view.bearings[echoes]
    tree = cKDTree(np.column_stack([np.cos(bearings), np.sin(bearings)]))
    distances = np.hypot(*points.T)
    gaps, beams = tree.query(points / distances[:, None], k=3)
    passed = view.distances[echoes][beams].min(axis=1) > distances + SEEN_THROUGH
    return float((passed & (gaps[:, 0] < WALL_SPREAD / 2)).mean())
