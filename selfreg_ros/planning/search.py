"""Shortest routes through the model (section 3.3)."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import kernel
from selfreg_ros.model.hmm import NO_STATE
from selfreg_ros.model.model import Model
from selfreg_ros.model.rows import SETTLED, grown

Route = list[list[int]]  # [row, action] pairs, the first step last


class Search:
    """Breadth-first search whose cost grows with the distance covered, not with the model."""

    def __init__(self) -> None:
        self._scratch = np.zeros((0, 3), np.int32)

    def to_open_end(self, model: Model) -> Route:
        """To the nearest of the most urgent open ends, and through it."""
        urgent = next(need for need, n in enumerate([*model.open_ends.tolist(), 1]) if n)
        return self._search(model, model.row, NO_STATE, urgent) if urgent < SETTLED else []

    def to_state(self, model: Model, goal: int) -> Route:
        """At least one step, so that a route to where the agent stands is a shortest cycle."""
        return self._search(model, model.row, goal, SETTLED)

    def _search(self, model: Model, start: int, goal: int, urgent: int) -> Route:
        self._scratch = grown(self._scratch, model.outlook.size + 1)
        return _search(model.edges, start, goal, urgent, self._scratch).tolist()


@kernel
def _search(
    edges: np.ndarray, start: int, goal: int, urgent: int, scratch: np.ndarray
) -> np.ndarray:
    queue, parents, seen = scratch[:, 0], scratch[:, 1], scratch[:, 2]
    n_actions = edges.shape[1]
    queue[0], parents[0], seen[start] = start, -1, 1
    head, tail, found, least = 0, 1, -1, SETTLED
    while head < tail and (found < 0 or least > urgent):
        row = queue[head]
        for action in range(n_actions):
            edge, step = edges[row, action], head * n_actions + action
            if goal != NO_STATE:
                if found < 0 and goal in (edge.target, edge.second):
                    found = step
            # Among equals, a step that stays here saves coming back for it.
            elif edge.need < least or (
                edge.need == least < SETTLED and edge.target == row and found // n_actions == head
            ):
                found, least = step, edge.need
            for target in (edge.target, edge.second):
                if target != NO_STATE and not seen[target]:
                    queue[tail], parents[tail], seen[target] = target, step, 1
                    tail += 1
        head += 1
    for i in range(tail):
        seen[queue[i]] = 0
    length, step = 0, found
    while step >= 0:
        length, step = length + 1, parents[step // n_actions]
    route = np.empty((length, 2), np.int32)
    for i in range(length):
        route[i, 0], route[i, 1] = queue[found // n_actions], found % n_actions
        found = parents[found // n_actions]
    return route
