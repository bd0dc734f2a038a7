"""Experiments that find the laws about words sooner than chance would."""

from __future__ import annotations

import numpy as np

from selfreg_ros.learning.geometry import LONGEST_CYCLE, Geometry
from selfreg_ros.learning.log import CHANGED, SAME, Log
from selfreg_ros.model.hmm import NO_ACTION

BUDGET = 250  # steps spent on experiments, at most
HOPE = 0.3  # estimated rate of success below which a pair of actions is given up
RUNS = 4  # runs of each action, to see whether it cycles


class Prober:
    def __init__(self, n_actions: int) -> None:
        self.held, self.tried = np.zeros((2, n_actions, n_actions))
        self.runs = [0] * n_actions
        self.seen: set[tuple[int, ...]] = set()
        self.word: list[int] = []
        self.spent = 0

    def question(self, log: Log, geometry: Geometry | None) -> int:
        """After a step that changed the symbol: what might undo it? NO_ACTION for no question."""
        if self.spent >= BUDGET or log.length < 3:
            return NO_ACTION
        actions = log.actions[log.length - 2 : log.length].tolist()
        first, before, now = log.symbols[log.length - 3 : log.length].tolist()
        if NO_ACTION in actions:
            self.word = []
            return NO_ACTION
        undone = first == now != before
        if first != before:
            for pair in (tuple(actions), tuple(actions[::-1])):
                self.tried[pair] += 1
                self.held[pair] += undone
        action = actions[1]
        lawless = not (geometry and geometry.explains(action))
        if before != now and lawless and not (self.word or undone):
            self.word = self._experiment(log, action, before, now)
        self.spent += bool(self.word)
        return self.word.pop() if self.word else NO_ACTION

    def _experiment(self, log: Log, action: int, before: int, now: int) -> list[int]:
        if (action, before, now) in self.seen:
            return []
        self.seen.add((action, before, now))
        hope = (self.held[action] + 1) / (self.tried[action] + 1.5)
        tallies = log.tallies[now]
        hope[(tallies[:, SAME] > 0) & (tallies[:, CHANGED] == 0)] = 0.0
        hope[action] *= 0.9  # a run may as well try this
        established = (self.held[action] >= 4).any()
        if self.runs[action] < RUNS and (
            hope.max() < HOPE or established and not self.runs[action]
        ):
            self.runs[action] += 1
            return [action] * (LONGEST_CYCLE - 1)
        return [int(hope.argmax())] if hope.max() >= HOPE else []
