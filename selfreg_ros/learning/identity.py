"""State ids and users' names, which outlive merges, splits and rebuilds."""

from __future__ import annotations

import numpy as np

from selfreg_ros.learning.log import Log, Steps
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE
from selfreg_ros.model.messages import NOTHING
from selfreg_ros.model.model import Model
from selfreg_ros.model.viterbi import viterbi

RETRACED = 200  # steps of the log that are followed to find a named place again
UNBROKEN = 16  # steps on each side of the naming that the model must explain without a jump
FITTING = 0.85  # share of them, less the noise, whose symbols it must foretell


class Identities:
    def __init__(self) -> None:
        self.ids = np.zeros(0, np.int32)  # of the first states
        self.offset = 0  # a later state's id is its number plus this
        self.names: dict[str, list[int]] = {}  # an id, and the time of a visit or -1
        self.merges = NOTHING  # still to be announced

    def of(self, size: int) -> np.ndarray:
        later = np.arange(len(self.ids), size, dtype=np.int32) + self.offset
        return np.concatenate((self.ids[:size], later))

    def named(self, size: int) -> np.ndarray:
        """(states,) whether each has a name."""
        return np.isin(self.of(size), [entry[0] for entry in self.names.values()])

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

    def find_names(self, log: Log, states: np.ndarray, model: Model, turn: int | None) -> None:
        """Point each name at the state that now explains the step at which it was given.

        Under noise, `states` keeps the young model's mistakes, so the names take a `turn` at having
        their step explained afresh.
        """
        successors, noisy = model.targets[: model.outlook.size, :, 0], model.outlook.noise > 0.0
        ids, entries = self.of(len(successors)), [e for e in self.names.values() if e[1] >= 0]
        if noisy and entries and turn is not None:
            _explain_afresh(entries[turn % len(entries)][1], log, states, model)
        for entry in entries:
            state = states[entry[1]]
            if state == NO_STATE and not noisy:
                state = _retraced(entry[1], log.steps, states, successors)
            if 0 <= state < len(ids) and ids[state] != entry[0]:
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


def _explain_afresh(time: int, log: Log, states: np.ndarray, model: Model) -> None:
    """Within reach if that fits, since a part out of reach may be a copy made by mistake."""
    times = np.arange(max(0, time - RETRACED // 2), time + RETRACED // 2)
    if times[-1] >= log.length:
        return
    actions, seen = log.steps.picked(times)
    hmm, symbols = model.hmm(model.reachable()), log.alphabet[seen]
    path, _ = viterbi(hmm, actions, symbols, prune=1e-4)
    before, near = np.roll(path, 1), np.abs(times - time) <= UNBROKEN
    led = (hmm.targets[before, actions] == path[:, None]).any(1) | (before == path)
    shown = (hmm.symbols[path, 0] == symbols) & (hmm.emits[path, 0] > 0.0)
    if (led | (actions == NO_ACTION))[near].all() and shown[near].mean() > FITTING - hmm.noise:
        states[time] = path[time - times[0]]


def _retraced(time: int, steps: Steps, states: np.ndarray, successors: np.ndarray) -> int:
    start = time
    while (
        states[start] == NO_STATE and steps.actions[start] != NO_ACTION and time - start < RETRACED
    ):
        start -= 1
    state = int(states[start])
    for action in steps.actions[start + 1 : time + 1].tolist():
        state = int(successors[state, action]) if 0 <= state < len(successors) else NO_STATE
    return state
