"""Mazes and furnished rooms in metres, as shapes that IR-SIM understands."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from selfreg_ros.errors import InputError
from selfreg_ros.robot.config import BodyConfig, SimulationConfig
from selfreg_ros.robot.geometry import QUARTER, Pose
from selfreg_ros.worlds import World, load_grid, robot_view

WALL = 0.02  # metres thick
MISPLACED = 0.03  # metres by which a person misses the middle of the first cell
MAX_CELLS = 2500  # every scan is cast against every wall

Shape = dict[str, Any]


@dataclass(frozen=True)
class Scene:
    shapes: list[Shape]
    start: Pose
    truth: World | None = None  # what a perfect robot would learn; a room has no one answer


def make_scene(config: SimulationConfig, body: BodyConfig) -> Scene:
    rng = np.random.default_rng(config.seed)
    crooked = math.radians(config.crooked_deg) * rng.uniform(-1, 1)
    error = Pose(rng.uniform(-MISPLACED, MISPLACED), rng.uniform(-MISPLACED, MISPLACED), crooked)
    scene = _room(body, rng) if config.world == "room" else _maze(config, body)
    return Scene(scene.shapes, scene.start.then(error), scene.truth)


def box(pose: Pose, length: float, width: float) -> Shape:
    return {"name": "rectangle", "length": length, "width": width, "pose": list(map(float, pose))}


def post(pose: Pose, radius: float) -> Shape:
    corners = np.exp(1j * np.linspace(0, math.tau, 12, endpoint=False)) * radius
    vertices = np.column_stack([corners.real, corners.imag]).tolist()
    return {"name": "polygon", "vertices": vertices, "pose": list(map(float, pose))}


def _walls(segments: np.ndarray) -> list[Shape]:
    sizes = np.abs(segments[:, 1] - segments[:, 0]) + WALL
    middles = segments.mean(axis=1)
    return [box(Pose(*m), *size) for m, size in zip(middles, sizes.tolist(), strict=True)]


def _joined(segments: np.ndarray) -> np.ndarray:
    """Runs of walls in line, each as one wall: IR-SIM's cost grows with the number of corners."""
    runs: dict[tuple[bool, float, float], np.ndarray] = {}
    for start, end in sorted(np.sort(segments, axis=1).tolist()):
        level = start[1] == end[1]
        runs[(level, *end)] = runs.pop((level, *start), start)
    return np.array([(start, end) for (_, *end), start in runs.items()])


def _maze(config: SimulationConfig, body: BodyConfig) -> Scene:
    grid = load_grid(config.world, config.seed)
    if grid.warps or grid.is_open[0, :, 0].any() or grid.is_open[:, 0, 3].any():
        raise InputError(f"{config.world}: a real floor has no warps or torus passages")
    if grid.free.size > MAX_CELLS:
        raise InputError(f"{config.world}: a rehearsal is limited to {MAX_CELLS:,} cells")
    truth = robot_view(grid)
    assert truth.positions is not None
    x, y = (truth.positions[truth.start] * body.cell_size).tolist()
    walls = _walls(_joined(grid.wall_segments()) * body.cell_size)
    return Scene(walls, Pose(x, y, QUARTER), truth)


def _room(body: BodyConfig, rng: np.random.Generator) -> Scene:
    """A living room of any size, so that its walls do not fit the cells."""
    east, north = rng.uniform((3.8, 3.2), (4.8, 4.0)).tolist()
    corners = np.array([(0, 0), (east, 0), (east, north), (0, north)])
    table = Pose(east - rng.uniform(0.8, 1.1), north - rng.uniform(0.8, 1.0), rng.normal(0, 0.1))
    chair = table.then(Pose(-0.75, 0.0, rng.uniform(-0.5, 0.5)))
    legs = [(x, y) for x in (-1, 1) for y in (-1, 1)]
    shapes = [
        *_walls(np.stack([corners, np.roll(corners, 1, axis=0)], axis=1)),
        box(Pose(rng.uniform(1.7, east - 1.0), 0.42), 1.8, 0.8),  # sofa
        box(Pose(0.22, rng.uniform(1.4, north - 0.6)), 0.4, 1.0),  # cabinet
        box(Pose(0.5, 0.5, rng.uniform(0.2, 1.3)), 0.6, 0.6),  # armchair, askew
        post(Pose(east - 0.25, rng.uniform(1.1, 1.6)), 0.15),  # bin
        *(post(table.then(Pose(0.5 * x, 0.35 * y)), 0.025) for x, y in legs),
        *(post(chair.then(Pose(0.2 * x, 0.2 * y)), 0.012) for x, y in legs),
    ]
    free = body.radius + 0.15
    return Scene(shapes, Pose(rng.uniform(0.9 + free, 1.9), rng.uniform(0.9 + free, 1.7)))
