"""Seeded worlds by family and size."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from selfreg_ros.errors import InputError
from selfreg_ros.worlds.grid import EAST, NORTH, SOUTH, WEST, Grid, Side
from selfreg_ros.worlds.world import World, components, overhead_view

LOOP_SHARE = 0.1  # of the walls that a perfect maze leaves; loops make places hard to tell apart
CELLS_PER_HALL = 75  # puts about a quarter of the cells in halls
HALL_SIDES = (3, 6)  # from 3 up, a hall has cells that show no wall
PILLAR_SHARE = 0.04  # few enough that most of a floor looks the same
N_WARPS = 2
N_COLOURS = 4  # of tiles, as in the room of the clone-structured cognitive graph paper
N_MACHINE_SYMBOLS = 8


def maze(rows: int, columns: int, rng: np.random.Generator) -> Grid:
    """Winding corridors with some loops."""
    return Grid.from_passages(*_passages(rows, columns, rng))


def rooms(rows: int, columns: int, rng: np.random.Generator) -> Grid:
    """A maze with open halls."""
    east, south = _passages(rows, columns, rng)
    for _ in range(max(1, rows * columns // CELLS_PER_HALL)):
        size = np.minimum(rng.integers(*HALL_SIDES, size=2, endpoint=True), (rows, columns))
        top, left = corner = rng.integers([rows - size[0], columns - size[1]], endpoint=True)
        bottom, right = corner + size
        east[top:bottom, left : right - 1] = south[top : bottom - 1, left:right] = True
    return Grid.from_passages(east, south)


def floor(rows: int, columns: int, rng: np.random.Generator) -> Grid:
    """An open floor with scattered pillars."""
    draws = rng.random((rows, columns))
    return Grid.from_free_cells(draws >= min(PILLAR_SHARE, draws.max()))


def torus(rows: int, columns: int, rng: np.random.Generator) -> Grid:
    """A maze with two passages from bottom to top and one from right to left."""
    east, south = _passages(rows, columns, rng)
    south[-1, rng.permutation(columns)[:2]] = east[rng.integers(rows), -1] = True
    return Grid.from_passages(east, south)


def warp(rows: int, columns: int, rng: np.random.Generator) -> Grid:
    """A maze in which two open passages lead, one way, somewhere else. It has no traps."""
    grid = maze(rows, columns, rng)
    openings = np.argwhere(grid.is_open)
    while True:
        chosen = rng.choice(len(openings), min(N_WARPS, len(openings)), replace=False)
        warps = {
            Side(*opening): (int(rng.integers(rows)), int(rng.integers(columns)))
            for opening in openings[chosen].tolist()
        }
        warped = replace(grid, warps=warps)
        if not components(warped.moves()).any():
            return warped


def tiles(rows: int, columns: int, rng: np.random.Generator) -> World:
    """An empty room with four moves, where only the colour of the floor can be seen."""
    room = overhead_view(Grid.from_free_cells(np.ones((rows, columns), bool)))
    colours = rng.integers(N_COLOURS, size=room.n_states)
    return replace(room, symbols=colours, successors=room.successors[:, :4].copy())


def machine(n_states: int, n_actions: int, rng: np.random.Generator) -> World:
    """Random transitions with no geometry, and a tour among them that connects every state."""
    successors = rng.integers(n_states, size=(n_states, n_actions), dtype=np.int32)
    tour = rng.permutation(n_states)
    successors[np.roll(tour, 1), rng.integers(n_actions, size=n_states)] = tour
    return World(rng.integers(N_MACHINE_SYMBOLS, size=n_states), successors)


FAMILIES: dict[str, Callable[[int, int, np.random.Generator], Grid | World]] = {
    "maze": maze,
    "rooms": rooms,
    "floor": floor,
    "torus": torus,
    "warp": warp,
    "robot": maze,  # in the robot's view
    "tiles": tiles,
    "machine": machine,
}


def with_random_doors(grid: Grid, count: int, rng: np.random.Generator) -> Grid:
    """Turn inner walls between free cells into shut doors."""
    possible = Grid.from_free_cells(grid.free).is_open & ~grid.with_sides(grid.doors, True).is_open
    possible[..., [NORTH, WEST]] = False
    walls = np.argwhere(possible)
    if count > len(walls):
        raise InputError(f"{count} doors do not fit: the world has {len(walls)} thin inner walls")
    chosen = walls[rng.choice(len(walls), count, replace=False)].tolist()
    return replace(grid, doors=(*grid.doors, *(Side(*wall) for wall in chosen)))


def _passages(rows: int, columns: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    is_open = _dig(rows, columns, rng.random(rows * columns).tolist())
    east, south = (
        is_open[..., side] | (rng.random((rows, columns)) < LOOP_SHARE) for side in (EAST, SOUTH)
    )
    east[:, -1] = south[-1] = False
    return east, south


def _dig(rows: int, columns: int, draws: list[float]) -> np.ndarray:
    """(rows, columns, 4) openings of a depth-first spanning tree; one draw for each cell."""
    width = columns + 2  # a border of cells that count as dug saves the range checks
    fresh = np.pad(np.ones((rows, columns), bool), 1).ravel().tolist()
    is_open = bytearray(4 * len(fresh))
    strides = (-width, 1, width, -1)
    trail = [width + 1]
    for draw in draws[1:]:
        fresh[cell := trail[-1]] = False
        while not (sides := [side for side in range(4) if fresh[cell + strides[side]]]):
            trail.pop()
            cell = trail[-1]
        side = sides[int(draw * len(sides))]
        trail.append(cell + strides[side])
        is_open[4 * cell + side] = is_open[4 * trail[-1] + (side + 2) % 4] = True
    return np.frombuffer(is_open, bool).reshape(-1, width, 4)[1:-1, 1:-1]
