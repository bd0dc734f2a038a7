"""Which states can be told apart, and whether a learned graph is the world."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from selfreg_ros.worlds.world import World, components


class Tables(Protocol):
    """A learned graph or a world. A successor of -1 means "no idea"."""

    @property
    def symbols(self) -> np.ndarray: ...

    @property
    def successors(self) -> np.ndarray: ...


def minimal(world: World) -> World:
    """The world with the states that no experiment tells apart folded into one."""
    from selfreg_ros.worlds.equivalence_kernels import refine

    targets = world.successors.astype(np.int64) * world.n_actions + np.arange(world.n_actions)
    sources = np.argsort(targets, axis=None, kind="stable") // world.n_actions
    offsets = np.append(0, np.bincount(targets.ravel(), minlength=targets.size).cumsum())
    _, block, sizes = np.unique(world.symbols, return_inverse=True, return_counts=True)
    order = np.argsort(block, kind="stable")
    end = np.zeros(world.n_states, np.int64)
    end[: len(sizes)] = sizes.cumsum()
    refine(block, order, np.argsort(order), end, len(sizes), sources, offsets)
    if block.max() + 1 == world.n_states:
        return world
    first = np.unique(block, return_index=True)[1]
    successors = block[world.successors[first]].astype(np.int32)
    return World(world.symbols[first], successors, int(block[world.start]), world.name)


def is_exact(graph: Tables, world: World, *, spare_states: bool = False) -> bool:
    """Whether the graph is this minimal world, whose states can all be reached from its start.

    With `spare_states`, the graph may have further states, as long as that part leads to none.
    """
    return Matcher(world).match(graph, spare_states=spare_states) is not None


class Matcher:
    """Pairs the states of one minimal world with those of any number of graphs."""

    def __init__(self, world: World) -> None:
        self.world = world
        # Any state that reaches all others can anchor the pairing; a rare symbol has few partners.
        part = components(world.successors)
        roots = np.flatnonzero(part == part[world.start])
        _, kind, counts = np.unique(world.symbols, return_inverse=True, return_counts=True)
        self._anchor = int(roots[counts[kind[roots]].argmin()])

    def match(self, graph: Tables, *, spare_states: bool = False) -> np.ndarray | None:
        """(world states,) the graph's row for each, or None unless the graph is exact."""
        from selfreg_ros.worlds.equivalence_kernels import pair

        world, extra = self.world, len(graph.symbols) - self.world.n_states
        if extra < 0 or (extra and not spare_states):
            return None
        if np.shape(graph.successors)[1] != world.n_actions:
            return None
        twin = pair(*_arrays(world), *_arrays(graph), self._anchor)
        return twin if twin[self._anchor] >= 0 else None


def _arrays(tables: Tables) -> tuple[np.ndarray, np.ndarray]:
    """One type for the kernel, so that it compiles once."""
    return np.array(tables.symbols, np.int64), np.array(tables.successors, np.int32, order="C")
