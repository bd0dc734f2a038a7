"""A floor plan: square cells with thin walls between them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from selfreg_ros.errors import InputError

NORTH, EAST, SOUTH, WEST = range(4)
OFFSETS = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])  # (row, column); row 0 is the top
MAX_CELLS = 1 << 22  # 2048 x 2048; the tables of more would take gigabytes

Cell = tuple[int, int]


class Side(NamedTuple):
    row: int
    column: int
    side: int


@dataclass(frozen=True, eq=False)
class Grid:
    is_open: np.ndarray  # (rows, columns, 4) bool; an opening in the outer wall wraps around
    free: np.ndarray  # (rows, columns) bool; False for solid cells
    start: Cell | None = None
    warps: dict[Side, Cell] = field(default_factory=dict)  # leaving by this side leads there
    doors: tuple[Side, ...] = ()  # `is_open` says how each stands now
    labels: dict[Cell, str] = field(default_factory=dict)  # the letters drawn in a cell
    legend: dict[str, str] = field(default_factory=dict)  # what a letter stands for

    @classmethod
    def from_passages(cls, east: np.ndarray, south: np.ndarray) -> Grid:
        """From two (rows, columns) masks of the cells that are open to the east and south."""
        sides = [np.roll(south, 1, axis=0), east, south, np.roll(east, 1, axis=1)]
        return cls(np.stack(sides, axis=-1), np.ones(east.shape, bool))

    @classmethod
    def from_free_cells(cls, free: np.ndarray) -> Grid:
        """Walls wherever a free cell meets a solid one or the edge."""
        padded = np.pad(free, ((0, 1), (0, 1)))
        grid = cls.from_passages(free & padded[:-1, 1:], free & padded[1:, :-1])
        return replace(grid, free=free)

    @property
    def shape(self) -> tuple[int, int]:
        return self.free.shape[0], self.free.shape[1]

    def moves(self) -> np.ndarray:
        """(cells, 4): the cell that each move ends in. Cells are numbered row by row."""
        cell = np.arange(self.free.size, dtype=np.int32).reshape(self.shape)
        beside = np.stack([np.roll(cell, tuple(-offset), (0, 1)) for offset in OFFSETS], axis=-1)
        moves = np.where(self.is_open, beside, cell[..., None])
        for side, target in self.warps.items():
            moves[side] = cell[target]
        return moves.reshape(-1, 4)

    def with_sides(self, sides: tuple[Side, ...], is_open: bool) -> Grid:
        """A copy in which these walls are taken out or put up, seen from both of their cells."""
        openings = self.is_open.copy()
        for row, column, side in sides:
            other = (OFFSETS[side] + (row, column)) % self.shape
            openings[row, column, side] = openings[other[0], other[1], (side + 2) % 4] = is_open
        return replace(self, is_open=openings)

    def positions(self, cells: np.ndarray) -> np.ndarray:
        """(n, 2) centres of (n, 2) cells: x east and y north, from the bottom left cell."""
        return np.stack([cells[:, 1], self.shape[0] - 1 - cells[:, 0]], axis=1).astype(float)

    def wall_segments(self) -> np.ndarray:
        """(walls, 2, 2): both ends of each wall of a free cell, in the frame of `positions`."""
        walled = ~self.is_open & self.free[..., None]
        walled[1:, :, NORTH] &= ~self.free[:-1]  # a wall between free cells is listed once
        walled[:, 1:, WEST] &= ~self.free[:, :-1]
        walls = np.argwhere(walled)
        outward = OFFSETS[walls[:, 2]][:, ::-1] * (0.5, -0.5)
        middle, along = self.positions(walls) + outward, outward[:, ::-1]
        return np.stack([middle - along, middle + along], axis=1)


def check_size(rows: int, columns: int, source: object) -> None:
    if rows < 1 or columns < 1:
        raise InputError(f"{source}: a world needs at least one row and one column")
    if rows * columns > MAX_CELLS:
        raise InputError(f"{source}: {rows} x {columns} cells are over the limit of {MAX_CELLS:,}")
