"""Where to draw the states of a learned graph."""

from __future__ import annotations

from collections import deque
from typing import TYPE_CHECKING

import numpy as np

from selfreg_ros.worlds.equivalence import Matcher, Tables
from selfreg_ros.worlds.grid import OFFSETS
from selfreg_ros.worlds.world import World, transition_matrix

if TYPE_CHECKING:
    from selfreg_ros import Agent

N_PIVOTS = 32  # distances to this many states fix a flat layout well, at linear cost
N_ANCHORS = 5  # learned states that are tried as the point where graph and world are pinned
N_PIECES = 4  # pinned one after another, since a shut door or a gap can divide the graph
MAX_TRIES = 200_000  # states visited in search of that point; bounds the time on an open floor
HEADING_OFFSET = 0.25  # cells; a robot's four states sit on the sides of their cell
CROWD_RADIUS = 0.2  # cells; states in one place form a ring that stays clear of the next


def free_layout(successors: np.ndarray) -> np.ndarray:
    """(states, 2) from the graph alone: pivot MDS on its distances, an edge one unit or more."""
    from scipy.sparse.csgraph import dijkstra

    here = np.arange(len(successors))[:, None]
    if len(successors) < 3:
        return here * np.array([1.0, 0.0])
    targets = np.where(successors < 0, here, successors)
    edges, columns = transition_matrix(targets), []
    nearest = np.full(len(successors), np.inf)
    for _ in range(min(N_PIVOTS, len(successors))):
        distances = dijkstra(edges, directed=False, indices=nearest.argmax(), unweighted=True)
        nearest = np.minimum(nearest, distances)
        columns.append(distances)
    table = np.stack(columns, axis=1)
    squares = np.nan_to_num(table, posinf=table[np.isfinite(table)].max() + 2) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    vectors, values, _ = np.linalg.svd(squares, full_matrices=False)
    places = vectors[:, :2] * np.sqrt(values[:2])
    lengths = np.linalg.norm(places[targets] - places[here], axis=-1)[targets != here]
    if not lengths.any():
        return places
    room_for_all = np.sqrt(2 * len(places)) / np.ptp(places, axis=0).max()
    return places * max(1 / lengths.mean(), room_for_all)


def learned_places(agent: Agent) -> np.ndarray | None:
    """(states, 2) for the rows of the whole graph, from the learned laws; None without such."""
    if (layout := agent.layout()) is None:
        return None
    graph = agent.graph(unreachable=True)
    places = np.full((len(graph.ids), 2), np.nan)
    places[np.isin(graph.ids, agent.graph().ids)] = layout
    if len(layout) and np.ptp(layout[:, 1]) > np.ptp(layout[:, 0]):
        places = places[:, ::-1] * (1, -1)  # the laws know no north, and screens are wide
    return beside_neighbours(places, *_links(graph))


def world_places(world: World) -> np.ndarray | None:
    """(world states, 2) true positions, with a robot's headings drawn apart."""
    positions = world.positions
    if positions is None or world.headings is None:
        return positions
    return positions + OFFSETS[world.headings][:, ::-1] * (HEADING_OFFSET, -HEADING_OFFSET)


def true_places(graph: Tables, world: World) -> np.ndarray | None:
    """(states, 2) true positions for the graph's rows; None if the world has no geometry."""
    places = world_places(world)
    if places is None:
        return None
    twins = true_states(graph, world)
    known = np.where(twins[:, None] >= 0, places[twins], np.nan)
    return spread(beside_neighbours(known, *_links(graph)))


def true_states(graph: Tables, world: World) -> np.ndarray:
    """(states,) the state of the world that each row stands for, or -1 where none is seen to."""
    twins = np.full(len(graph.symbols), -1)
    if (rows := Matcher(world).match(graph, spare_states=True)) is not None:
        twins[rows[rows >= 0]] = np.flatnonzero(rows >= 0)
    if (twins >= 0).all():
        return twins
    tables = [array.tolist() for t in (graph, world) for array in (t.symbols, t.successors)]
    _, kind, counts = np.unique(graph.symbols, return_inverse=True, return_counts=True)
    rarest_first = np.argsort(counts[kind], kind="stable")
    for _ in range(N_PIECES):
        best: dict[int, int] = {}
        tries = 0
        for row in rarest_first[twins[rarest_first] < 0][:N_ANCHORS].tolist():
            for state in np.flatnonzero(world.symbols == graph.symbols[row]).tolist():
                if tries < MAX_TRIES:
                    paired = _walk_in_step(row, state, *tables)
                    tries += len(paired)
                    best = max(best, paired, key=len)
        fresh = [row for row in best if twins[row] < 0]
        twins[fresh] = [best[row] for row in fresh]
    return twins


def beside_neighbours(places: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Give each state without a place (NaN) that of the nearest one with, along these edges."""
    from scipy.sparse import csr_matrix
    from scipy.sparse.csgraph import dijkstra

    placed = np.flatnonzero(np.isfinite(places).all(axis=1))
    if len(placed) == 0:
        return np.zeros_like(places)
    edges = csr_matrix((np.ones(len(sources)), (sources, targets)), (len(places),) * 2)
    *_, nearest = dijkstra(
        edges, False, placed, return_predecessors=True, unweighted=True, min_only=True
    )
    return places[np.where(nearest >= 0, nearest, placed[0])]


def spread(places: np.ndarray) -> np.ndarray:
    """The first state in a place keeps it; the others move onto a ring around it."""
    if len(places) == 0:
        return places
    keys = places.round(2) @ (1, 1j)
    order = np.argsort(keys, kind="stable")
    rank = np.empty(len(places))
    rank[order] = np.arange(len(places)) - np.searchsorted(keys[order], keys[order])
    angle = rank * np.pi * (3 - np.sqrt(5))  # the golden angle keeps any number of them apart
    ring = np.stack([np.cos(angle), np.sin(angle)], axis=1)
    return places + CROWD_RADIUS * ring * (rank > 0)[:, None]


def _links(graph: Tables) -> tuple[np.ndarray, np.ndarray]:
    sources, actions = np.nonzero(graph.successors >= 0)
    return sources, graph.successors[sources, actions]


def _walk_in_step(
    row: int, state: int, seen: list, learned: list, shown: list, true: list
) -> dict[int, int]:
    """Follow the same actions in graph and world for as long as their symbols agree."""
    paired, queue = {row: state}, deque([row])
    while queue:
        row = queue.popleft()
        for guess, target in zip(learned[row], true[paired[row]], strict=True):
            if guess >= 0 and guess not in paired and seen[guess] == shown[target]:
                paired[guess] = target
                queue.append(guess)
    return paired
