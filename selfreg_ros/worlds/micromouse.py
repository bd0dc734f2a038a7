"""The two micromouse formats that are not drawings. Both start in the bottom left cell."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from selfreg_ros.errors import InputError
from selfreg_ros.worlds.grid import EAST, NORTH, SOUTH, WEST, Grid, check_size
from selfreg_ros.worlds.text import numbered_lines

CLASSIC_SIDE = 16
_NUMERIC_LINE = re.compile(r"\s*(\d{1,9})\s+(\d{1,9})" + r"\s+([01])" * 4, re.ASCII)


def is_binary(content: bytes) -> bool:
    """Text never holds only control bytes, and the upper four bits are some tools' flags."""
    if len(content) != CLASSIC_SIDE**2:
        return False
    is_text = all(byte >= 32 or byte in b"\t\n\r" for byte in content)
    return not is_text and all(byte >> WEST & 1 for byte in content[:CLASSIC_SIDE])


def parse_binary(content: bytes, source: object) -> Grid:
    """One byte a cell, column by column from the bottom; bits 0 to 3 are the walls N, E, S, W."""
    cells = np.frombuffer(content, np.uint8).reshape(CLASSIC_SIDE, CLASSIC_SIDE, 1)
    return _grid(cells >> np.arange(4) & 1 == 1, source)


def is_numeric(text: str) -> bool:
    return re.match(r"\s*\d+[ \t]+\d+[ \t]+\d", text) is not None


def parse_numeric(text: str, source: object) -> Grid:
    """One line a cell: x, y, and 1 or 0 for the walls N, E, S, W."""
    cells: dict[tuple[int, int], list[int]] = {}
    for number, line in numbered_lines(text):
        if not (fields := _NUMERIC_LINE.fullmatch(line)):
            raise InputError(f"{source}:{number}: expected 'x y N E S W', each wall 0 or 1")
        x, y, *sides = map(int, fields.groups())
        if cells.setdefault((x, y), sides) != sides:
            raise InputError(f"{source}:{number}: cell {x} {y} was given other walls before")
    xs, ys = np.array(list(cells)).T
    width, height = int(xs.max()) + 1, int(ys.max()) + 1
    check_size(height, width, source)
    walls = np.full((width, height, 4), -1, np.int8)
    walls[xs, ys] = list(cells.values())
    if len(cells) < width * height:
        x, y = divmod(int(walls[..., 0].argmin()), height)
        raise InputError(f"{source}: ragged maze: there is no line for cell {x} {y}")
    return _grid(walls == 1, source)


def _grid(walls: np.ndarray, source: object) -> Grid:
    """From (x, y, side) walls, with y counted from the bottom."""
    is_open = ~walls.transpose(1, 0, 2)[::-1]
    rows = len(is_open)
    inner = Grid.from_free_cells(np.ones(is_open.shape[:2], bool)).is_open
    grid = Grid.from_passages(is_open[..., EAST], is_open[..., SOUTH])
    for faults, cause in (
        (is_open & ~inner, "is an outer wall, but is missing"),
        (grid.is_open != is_open, "disagrees with the cell beyond it"),
    ):
        for row, x, side in np.argwhere(faults)[:1].tolist():
            name = {NORTH: "north", EAST: "east", SOUTH: "south", WEST: "west"}[side]
            raise InputError(f"{source}: the {name} wall of cell {x} {rows - 1 - row} {cause}")
    return replace(grid, start=(rows - 1, 0))
