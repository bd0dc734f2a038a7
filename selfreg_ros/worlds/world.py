"""A deterministic world as two tables, and the two ways to see a grid as one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from selfreg_ros.worlds.grid import Grid

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

WALL_BITS = 1 << np.arange(4)


@dataclass(frozen=True, eq=False)
class World:
    """Each state shows one symbol. Everything after `start` is for displays and scoring only."""

    symbols: np.ndarray  # (states,)
    successors: np.ndarray  # (states, actions)
    start: int = 0
    name: str = ""
    note: str = ""  # what a reader left out
    grid: Grid | None = None
    cells: np.ndarray | None = None  # (states, 2) row and column
    headings: np.ndarray | None = None  # (states,) 0 to 3 from north, clockwise
    disguise: int | None = None  # the seed that `disguised` was given

    @property
    def n_states(self) -> int:
        return len(self.symbols)

    @property
    def n_actions(self) -> int:
        return self.successors.shape[1]

    @property
    def positions(self) -> np.ndarray | None:
        """(states, 2) true positions in cells, x east and y north."""
        return None if self.grid is None or self.cells is None else self.grid.positions(self.cells)

    @property
    def n_doors(self) -> int:
        return len(self.grid.doors) if self.grid else 0

    def with_door_toggled(self, door: int) -> World:
        """The same states, with one door opened or shut."""
        if self.grid is None or self.cells is None or not 0 <= door < self.n_doors:
            raise IndexError(f"there is no door {door}: the world has {self.n_doors}")
        side = self.grid.doors[door]
        grid = self.grid.with_sides((side,), not self.grid.is_open[side])
        kept = np.unique(np.ravel_multi_index(tuple(self.cells.T), grid.shape))
        seen = _view(grid, kept, robot=self.headings is not None)
        if self.disguise is not None:
            seen = seen.disguised(self.disguise)
        return replace(self, symbols=seen.symbols, successors=seen.successors, grid=grid)

    def disguised(self, seed: int) -> World:
        """The same world with its actions shuffled and its symbols renamed."""
        rng = np.random.default_rng(seed)
        odd, shift = 2 * int(rng.integers(2**30)) + 1, int(rng.integers(2**31))
        symbols = (self.symbols.astype(np.int64) * odd + shift) % 2**31  # one to one
        successors = np.ascontiguousarray(self.successors[:, rng.permutation(self.n_actions)])
        return replace(self, symbols=symbols, successors=successors, disguise=seed)


def overhead_view(grid: Grid) -> World:
    """North, east, south, west and stay. Bit k of the symbol is the wall on side k."""
    return _main_part(grid, robot=False)


def robot_view(grid: Grid) -> World:
    """Forward, turn left and turn right. Bits 0 to 3: walls ahead, right, behind and left."""
    return _main_part(grid, robot=True)


def transition_matrix(successors: np.ndarray) -> csr_matrix:
    """(states, states): non-zero where some action leads from the row to the column."""
    from scipy.sparse import csr_matrix

    n_states, n_actions = successors.shape
    rows = np.arange(0, successors.size + 1, n_actions)
    entries = (np.ones(successors.size), successors.flatten(), rows)
    matrix = csr_matrix(entries, (n_states, n_states))
    matrix.sum_duplicates()  # SciPy's search for strong components needs each edge once
    return matrix


def components(successors: np.ndarray) -> np.ndarray:
    """(states,) labels, equal for states that can each be reached from the other."""
    from scipy.sparse.csgraph import connected_components

    return connected_components(transition_matrix(successors), connection="strong")[1]


def reachable(successors: np.ndarray, state: int) -> np.ndarray:
    """The states that can be reached from `state`, in rising order."""
    from scipy.sparse.csgraph import breadth_first_order

    edges = transition_matrix(successors)
    return np.sort(breadth_first_order(edges, state, return_predecessors=False))


def distances_from(world: World, state: int) -> np.ndarray:
    """(states,) the fewest steps from `state`; infinite where there is no route."""
    from scipy.sparse.csgraph import dijkstra

    return dijkstra(transition_matrix(world.successors), indices=state, unweighted=True)


def renumbered(successors: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The table of the states in `kept`, which no action may lead out of."""
    number = np.zeros(len(successors), np.int32)
    number[kept] = np.arange(len(kept))
    return number[successors[kept]]


def _main_part(grid: Grid, robot: bool) -> World:
    """The part that holds the start, or else the largest, with whatever lies behind its doors."""
    moves = grid.with_sides(grid.doors, True).moves()
    if grid.start is None:
        free = np.flatnonzero(grid.free)
        part = components(grid.moves())[free]
        start = int(free[np.bincount(part)[part].argmax()])
    else:
        start = int(np.ravel_multi_index(grid.start, grid.shape))
    kept = reachable(moves, start)
    n_free, note = int(grid.free.sum()), ""
    if len(kept) < n_free:
        which = "the largest part" if grid.start is None else "the part that holds the start"
        note = f"using {which}: {len(kept):,} of {n_free:,} cells, {n_free - len(kept):,} left out"
    first = int(np.searchsorted(kept, start)) * (4 if robot else 1)
    return replace(_view(grid, kept, robot), start=first, note=note)


def _view(grid: Grid, kept: np.ndarray, robot: bool) -> World:
    moves = renumbered(grid.moves(), kept)
    walls = ~grid.is_open.reshape(-1, 4)[kept]
    cells = np.stack(np.unravel_index(kept, grid.shape), axis=1).astype(np.int32)
    here = np.arange(len(kept), dtype=np.int32)[:, None]
    if not robot:
        return World(walls @ WALL_BITS, np.hstack([moves, here]), grid=grid, cells=cells)
    heading = np.arange(4, dtype=np.int32)
    symbols = np.stack([np.roll(walls, -turns, axis=1) @ WALL_BITS for turns in range(4)], axis=1)
    actions = [4 * moves + heading, 4 * here + (heading - 1) % 4, 4 * here + (heading + 1) % 4]
    return World(
        symbols.ravel(),
        np.stack(actions, axis=-1).reshape(-1, 3),
        grid=grid,
        cells=cells.repeat(4, axis=0),
        headings=np.tile(heading, len(kept)),
    )
