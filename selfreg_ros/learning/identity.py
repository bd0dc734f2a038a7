"""State ids and users' names, which outlive merges, splits and rebuilds."""

from __future__ import annotations

import numpy as np

from selfreg_ros.learning.log import Steps
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE
from selfreg_ros.model.messages import NOTHING

RETRACED = 200  # steps of the log that are followed to find a named place again


class Identities:
    def __init__(self) -> None:
        self.ids = np.zeros(0, np.int32)  # of the first states
        self.offset = 0  # a later state's id is its number plus this
        self.names: dict[str, list[int]] = {}  # an id, and the time of a visit or -1
        self.merges = NOTHING  # still to be announced

    def of(self, size: int) -> np.ndarray:
        later = np.arange(len(self.ids), size, dtype=np.int32) + self.offset
        return np.concatenate((self.ids[:size], later))

    def carry_over(self, number: np.ndarray, size: int, weights: np.ndarray | None = None) -> None:
        """Old state `s` is now `number[s]`, of `size`. The weightiest, or oldest, gives its id."""
        old, fresh = self.of(len(number)), max(len(number), len(self.ids)) + self.offset
        order = np.argsort(old if weights is None else -weights, kind="stable")[::-1]
        order = order[number[order] != NO_STATE]
        ids = np.full(size, -1, np.int32)
        ids[number[order]] = old[order]
        unnamed = np.flatnonzero(ids < 0)
        ids[unnamed] = fresh + np.arange(len(unnamed))
        self.ids, self.offset = ids, fresh + len(unnamed) - size
        pairs = np.stack((old[order], ids[number[order]]), axis=1)
        self._retire(pairs[pairs[:, 0] != pairs[:, 1]])

    def match(self, before: np.ndarray, after: np.ndarray, old_size: int, size: int) -> None:
        """Carry ids over to a rebuilt model, given each step's state before and after."""
        both = (before != NO_STATE) & (before < old_size) & (after != NO_STATE)
        pairs, counts = np.unique(before[both] * np.int64(size) + after[both], return_counts=True)
        order = np.argsort(counts, kind="stable")
        number, weights = np.full(old_size, NO_STATE), np.zeros(old_size)
        olds, news = np.divmod(pairs[order], size)
        number[olds], weights[olds] = news, counts[order]
        self.carry_over(number, size, weights)

    def find_names(self, steps: Steps, states: np.ndarray, successors: np.ndarray) -> None:
        """Point each name at the state that now explains the step at which it was given."""
        ids = self.of(len(successors))
        for entry in self.names.values():
            state = _state_at(entry[1], steps, states, successors) if entry[1] >= 0 else NO_STATE
            if state != NO_STATE and ids[state] != entry[0]:
                if entry[0] not in ids:
                    self._retire(np.array([[entry[0], ids[state]]]))
                entry[0] = int(ids[state])

    def keep_steps(self, times: np.ndarray) -> None:
        for entry in self.names.values():
            place = int(np.searchsorted(times, entry[1]))
            entry[1] = place if place < len(times) and times[place] == entry[1] else -1

    def _retire(self, pairs: np.ndarray) -> None:
        heirs = dict(pairs.tolist())
        for entry in self.names.values():
            entry[0] = heirs.get(entry[0], entry[0])
        self.merges = np.concatenate((self.merges, pairs.ravel())).astype(np.int32)


def _state_at(time: int, steps: Steps, states: np.ndarray, successors: np.ndarray) -> int:
    start = time
    while (
        states[start] == NO_STATE and steps.actions[start] != NO_ACTION and time - start < RETRACED
    ):
        start -= 1
    state = int(states[start])
    for action in steps.actions[start + 1 : time + 1].tolist():
        state = int(successors[state, action]) if 0 <= state < len(successors) else NO_STATE
    return state if state < len(successors) else NO_STATE
