"""Which states can be told apart, and whether a learned graph is the world."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from selfreg_ros.jit import kernel
from selfreg_ros.worlds.world import World, components


class Tables(Protocol):
    """A learned graph or a world. A successor of -1 means "no idea"."""

    @property
    def symbols(self) -> np.ndarray: ...

    @property
    def successors(self) -> np.ndarray: ...


def minimal(world: World) -> World:
    """The world with the states that no experiment tells apart folded into one."""
    targets = world.successors.astype(np.int64) * world.n_actions + np.arange(world.n_actions)
    sources = np.argsort(targets, axis=None, kind="stable") // world.n_actions
    offsets = np.append(0, np.bincount(targets.ravel(), minlength=targets.size).cumsum())
    _, block, sizes = np.unique(world.symbols, return_inverse=True, return_counts=True)
    order = np.argsort(block, kind="stable")
    end = np.zeros(world.n_states, np.int64)
    end[: len(sizes)] = sizes.cumsum()
    _refine(block, order, np.argsort(order), end, len(sizes), sources, offsets)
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
        world, extra = self.world, len(graph.symbols) - self.world.n_states
        if extra < 0 or (extra and not spare_states):
            return None
        if np.shape(graph.successors)[1] != world.n_actions:
            return None
        twin = _pair(*_arrays(world), *_arrays(graph), self._anchor)
        return twin if twin[self._anchor] >= 0 else None


def _arrays(tables: Tables) -> tuple[np.ndarray, np.ndarray]:
    """One type for the kernel, so that it compiles once."""
    return np.array(tables.symbols, np.int64), np.array(tables.successors, np.int32, order="C")


@kernel
def _pair(
    symbols: np.ndarray,
    successors: np.ndarray,
    seen: np.ndarray,
    learned: np.ndarray,
    anchor: int,
) -> np.ndarray:
    """Try each learned state as the anchor's twin. All -1 if none fits everywhere."""
    twin = np.full(len(symbols), -1)
    queue = np.full(len(symbols), anchor)
    for candidate in range(len(seen)):
        twin[anchor] = candidate
        head, tail, fits = 0, 1, True
        while fits and head < tail:
            state = queue[head]
            head += 1
            fits = seen[twin[state]] == symbols[state]
            for action in range(successors.shape[1] if fits else 0):
                target, guess = successors[state, action], learned[twin[state], action]
                if twin[target] < 0 <= guess:
                    twin[target] = guess
                    queue[tail] = target
                    tail += 1
                elif guess < 0 or twin[target] != guess:
                    fits = False
        if fits:
            break
        for index in range(tail):
            twin[queue[index]] = -1
    return twin


@kernel
def _refine(
    block: np.ndarray,
    order: np.ndarray,
    place: np.ndarray,
    end: np.ndarray,
    n_blocks: int,
    sources: np.ndarray,
    offsets: np.ndarray,
) -> None:
    """Hopcroft's refinement of `block`, in place. Block b is order[begin[b]:end[b]].

    `place` is the inverse of `order`. Action a leads to state s from the `sources` that start at
    offsets[s * actions + a].
    """
    n_actions = len(sources) // len(block)
    begin, marked = np.zeros(len(block), np.int64), np.zeros(len(block), np.int64)
    members, touched = np.zeros(len(block), np.int64), np.zeros(len(block), np.int64)
    for b in range(1, n_blocks):
        begin[b] = end[b - 1]
    splitter = 0
    while splitter < n_blocks:
        size = end[splitter] - begin[splitter]
        for index in range(size):
            members[index] = order[begin[splitter] + index]
        for action in range(n_actions):
            n_touched = 0
            for index in range(size):
                key = members[index] * n_actions + action
                for edge in range(offsets[key], offsets[key + 1]):
                    state = sources[edge]
                    b = block[state]
                    if marked[b] == 0:
                        touched[n_touched] = b
                        n_touched += 1
                    front = begin[b] + marked[b]  # marked states gather at their block's front
                    other = order[front]
                    order[front], order[place[state]] = state, other
                    place[other], place[state] = place[state], front
                    marked[b] += 1
            for index in range(n_touched):
                b = touched[index]
                cut, marked[b] = begin[b] + marked[b], 0
                if cut == end[b]:
                    continue
                if cut - begin[b] <= end[b] - cut:  # the smaller half becomes the new block
                    begin[n_blocks], end[n_blocks], begin[b] = begin[b], cut, cut
                else:
                    begin[n_blocks], end[n_blocks], end[b] = cut, end[b], cut
                for moved in range(begin[n_blocks], end[n_blocks]):
                    block[order[moved]] = n_blocks
                n_blocks += 1
        splitter += 1
