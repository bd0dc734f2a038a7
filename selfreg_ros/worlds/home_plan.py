"""Floor plans of homes, drawn or generated: named rooms, and where food and drink stand."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from string import ascii_lowercase

import numpy as np
from scipy.sparse.csgraph import dijkstra

from selfreg_ros.errors import InputError
from selfreg_ros.worlds.grid import EAST, SOUTH, Grid, Side
from selfreg_ros.worlds.loading import load_grid
from selfreg_ros.worlds.world import World, components, overhead_view, transition_matrix

NOTHING, FOOD, DRINK = range(3)
THINGS = {"food": FOOD, "drink": DRINK}  # every other word of a legend names a room
MAX_CELLS = 1024  # every observation carries a count for every second cell
SMALLEST_ROOM, WIDEST_ROOM = 3, 5
SIDE_DOOR_CHANCE = 0.3  # a door between neighbouring rooms, which gives a choice of routes
ROOM_NAMES = (
    *("kitchen", "dining", "lounge", "bedroom", "bathroom", "study", "nursery", "laundry"),
    *("pantry", "studio", "library", "gym", "office", "workshop", "cloakroom", "playroom"),
)
_GENERATED = re.compile(r"home-([0-9]{1,9})x([0-9]{1,9})")


@dataclass(frozen=True, eq=False)
class HomePlan:
    world: World  # its states are the cells
    grid: Grid
    positions: np.ndarray  # (cells, 2)
    rooms: np.ndarray  # (cells,) room numbers
    room_names: list[str]  # two rooms may share a name
    things: np.ndarray  # (cells,) NOTHING, FOOD or DRINK


def load_home(spec: str | Path, seed: int = 0) -> HomePlan:
    """From `home-ROWSxCOLUMNS`, a shipped name or a drawing."""
    size = None if os.path.isfile(spec) else _GENERATED.fullmatch(str(spec).lower())
    if size:
        grid = generate_home(int(size[1]), int(size[2]), np.random.default_rng(seed))
    else:
        grid = load_grid(spec, seed)
    if grid.free.sum() > MAX_CELLS:
        raise InputError(f"{spec}: a home has at most {MAX_CELLS:,} cells")
    world = overhead_view(grid)
    if world.note or components(world.successors).any():
        raise InputError(f"{spec}: some cells of this home cannot be reached from the others")
    assert world.cells is not None
    things, marks = _read_letters(grid, world.cells, spec)
    # A room spreads from its letters as far as walls and doors, or to another room's cells.
    inside = grid.with_sides(grid.doors, False).moves()
    steps = dijkstra(transition_matrix(inside), indices=list(marks), unweighted=True)
    steps = steps[:, np.ravel_multi_index(tuple(world.cells.T), grid.shape)]
    for row, column in world.cells[np.isinf(steps.min(axis=0))][:1] + 1:
        raise InputError(f"{spec}: the room at row {row}, column {column} has no letter")
    part = components(inside)
    rooms = [(name, int(part[cell])) for cell, name in marks.items()]
    distinct = list(dict.fromkeys(rooms))
    numbers = np.array([distinct.index(room) for room in rooms])[steps.argmin(axis=0)]
    names = [name for name, _ in distinct]
    return HomePlan(world, grid, grid.positions(world.cells), numbers, names, things)


def _read_letters(grid: Grid, cells: np.ndarray, spec: object) -> tuple[np.ndarray, dict[int, str]]:
    """What stands in each cell, and the room names by cell number."""
    things, marks = np.zeros(len(cells), np.intp), {}
    for state, (row, column) in enumerate(cells.tolist()):
        where, cell = f"{spec}: row {row + 1}, column {column + 1}", row * grid.shape[1] + column
        for letter in grid.labels.get((row, column), ""):
            word = grid.legend.get(letter) or grid.legend.get(letter.swapcase())
            if word is None:
                raise InputError(f"{where}: '{letter}' needs a line such as '{letter} = kitchen'")
            word = word.strip().casefold()
            if things[state] if word in THINGS else cell in marks:
                raise InputError(f"{where}: a cell holds one thing and lies in one room")
            if word in THINGS:
                things[state] = THINGS[word]
            else:
                marks[cell] = word
    if not marks or not all(thing in things for thing in THINGS.values()):
        raise InputError(
            f"{spec}: a home needs a room, food and drink, as letters with legend lines"
            " such as 'k = kitchen', 'F = food' and 'D = drink'"
        )
    return things, marks


def generate_home(rows: int, columns: int, rng: np.random.Generator) -> Grid:
    """Rooms on both sides of a corridor that runs the long way.

    Food stands in the dining room, and drink in the kitchen and the lounge.
    """
    if min(rows, columns) <= 2 * SMALLEST_ROOM or rows * columns > MAX_CELLS:
        raise InputError(
            f"home-{rows}x{columns}: a home needs sides of {2 * SMALLEST_ROOM + 1} or more,"
            f" and has at most {MAX_CELLS:,} cells"
        )
    rooms = _room_numbers(min(rows, columns), max(rows, columns), rng)
    rooms = rooms.T if rows > columns else rooms
    east, south = np.zeros((2, rows, columns), bool)
    east[:, :-1], south[:-1] = rooms[:, :-1] == rooms[:, 1:], rooms[:-1] == rooms[1:]
    borders: dict[frozenset[int], list[Side]] = {}
    for (row, column), room in np.ndenumerate(rooms):
        for side, beyond in (EAST, (row, column + 1)), (SOUTH, (row + 1, column)):
            if beyond[0] < rows and beyond[1] < columns and rooms[beyond] != room:
                borders.setdefault(frozenset((room, rooms[beyond])), []).append(
                    Side(row, column, side)
                )
    doors = tuple(
        sides[rng.integers(len(sides))]
        for pair, sides in borders.items()
        if 0 in pair or rng.random() < SIDE_DOOR_CHANCE
    )
    names = ["corridor", *(ROOM_NAMES[k % len(ROOM_NAMES)] for k in range(rooms.max()))]
    letters = dict(zip(dict.fromkeys(names), ascii_lowercase, strict=False))
    labels: dict[tuple[int, int], str] = {}
    for room, name in enumerate(names):
        stock = {"dining": "F", "kitchen": "D", "lounge": "D"}.get(name, "")
        cells = rng.permutation(np.argwhere(rooms == room)).tolist()
        labels |= {(r, c): mark for (r, c), mark in zip(cells, letters[name] + stock, strict=False)}
    legend = {letter: name for name, letter in letters.items()} | {"F": "food", "D": "drink"}
    grid = Grid.from_passages(east, south).with_sides(doors, True)
    return replace(grid, doors=doors, labels=labels, legend=legend)


def _room_numbers(depth: int, length: int, rng: np.random.Generator) -> np.ndarray:
    """(depth, length), with the corridor as 0 and the other rooms in random order."""
    width = min(int(rng.integers(1, 3)), depth - 2 * SMALLEST_ROOM)
    top = int(rng.integers(SMALLEST_ROOM, depth - width - SMALLEST_ROOM + 1))
    rooms = np.zeros((depth, length), np.intp)
    for band in slice(0, top), slice(top + width, depth):
        cuts = [0]
        while length - cuts[-1] >= 2 * SMALLEST_ROOM:
            widest = min(WIDEST_ROOM, length - cuts[-1] - SMALLEST_ROOM)
            cuts.append(cuts[-1] + int(rng.integers(SMALLEST_ROOM, widest + 1)))
        for left, right in pairwise([*cuts, length]):
            rooms[band, left:right] = rooms.max() + 1
    return np.append(0, 1 + rng.permutation(rooms.max()))[rooms]
