"""What an agent's model looked like as it grew, kept as the changes from frame to frame.

Each state id gets a slot, and each slot a row of a table: twice the index of its symbol, plus one
if it is provisional; then for each action twice the slot of its target, plus one if it was tried.
"""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from selfreg_ros import Agent

ABSENT = -1
FRAME_GROWTH = 1.025  # about 300 frames for 100,000 steps, most of them where the map grows


class Timeline:
    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.ids: list[int] = []  # by slot
        self.slots: dict[int, int] = {}  # by the present agent's state id
        self.symbols: dict[int, int] = {}  # indices, by symbol
        self.frames: list[dict[str, Any]] = []
        self.unknown: list[int] = []  # the steps at which unknown spans begin and end, in turn
        self._table = np.zeros((0, agent.n_actions + 1), np.int32)
        self._links: list[np.ndarray] = []
        self._visits: Counter[tuple[int, int]] = Counter()
        self._next_frame = 0

    def record(self, step: int, true_state: int = ABSENT) -> None:
        """Call after each of the agent's steps. `true_state` is used only to place the drawing."""
        status = self.agent.status
        if status.known == bool(len(self.unknown) % 2):
            self.unknown.append(step)
        if min(status.state, true_state) >= 0:
            self._visits[self.slot(status.state), true_state] += 1
        if step >= self._next_frame:
            self.add_frame(step)

    def add_frame(self, step: int) -> None:
        graph, status = self.agent.graph(unreachable=True), self.agent.status
        slots = np.array([self.slot(state) for state in graph.ids.tolist()], int)
        known = self.symbols
        symbols = np.array([known.setdefault(s, len(known)) for s in graph.symbols.tolist()], int)
        tried = graph.tries > 0
        table = np.full((len(self.ids), self._table.shape[1]), ABSENT, np.int32)
        before = table.copy()
        before[: len(self._table)] = self._table
        table[slots, 0] = 2 * symbols + graph.provisional
        targets = 2 * slots[graph.successors] + tried
        table[slots, 1:] = np.where(graph.successors >= 0, targets, ABSENT)
        cells = np.flatnonzero(table != before)
        values = table.ravel()[cells]
        rows, columns = np.divmod(cells, table.shape[1])
        self._links.append(np.stack([rows, values >> 1])[:, (columns > 0) & (values >= 0)])
        self.frames.append(
            {
                "step": step,
                "states": len(slots),
                "tried": int(tried.all(axis=1).sum()),
                "known": bool(status.known),
                "entropy": round(float(status.entropy), 3),
                "here": self.slots[status.state] if status.state in graph.ids else ABSENT,
                "cells": np.diff(cells, prepend=0).tolist(),  # gaps are shorter to write
                "values": values.tolist(),
            }
        )
        self._table, self._next_frame = table, int(step * FRAME_GROWTH) + 1

    def hand_over(self, agent: Agent) -> None:
        """Go on with another agent, whose state ids may mean other states."""
        self.agent, self.slots = agent, {}

    def slot(self, state: int) -> int:
        if state not in self.slots:
            self.slots[state] = len(self.ids)
            self.ids.append(state)
        return self.slots[state]

    def links(self) -> np.ndarray:
        """(2, links): the slots at both ends of every transition that there ever was."""
        return np.concatenate(self._links, axis=1)

    def usual_states(self) -> np.ndarray:
        """(slots,) where the agent truly was, most often, when it believed in each; or ABSENT."""
        usual = np.full(len(self.ids), ABSENT)
        for (slot, true_state), _ in reversed(self._visits.most_common()):
            usual[slot] = true_state
        return usual
