"""Experiments that find the laws about words sooner than chance would."""

from __future__ import annotations

import numpy as np

from selfreg_ros.learning.geometry import ECHOES, LONGEST_CYCLE, Geometry
from selfreg_ros.learning.laws import Laws
from selfreg_ros.learning.log import ARRIVED, CHANGED, LONGEST, SAME, Log
from selfreg_ros.learning.walls import is_proven
from selfreg_ros.model.hmm import NO_ACTION

BUDGET = 400  # steps spent on experiments, at most
RARE = 0.1  # changes for each repeat; an action below this is on an open floor, not fooled by noise
HOPE = 0.24  # estimated rate of success below which a pair of actions is given up
WANDERING = 1500  # steps during which half of the actions are random, while a law is missing
PLAIN = 0.12  # share of steps that change the symbol, below which the world is an open floor
FIRST_SCRUTINY = 8
QUIET = 24  # steps without such a run, before longer ones are asked for
FIRST_LOOK = 36  # the step at which the world is judged to be an open floor or not
RUNS = 10  # runs of each action, to see whether it cycles


class Prober:
    def __init__(self, n_actions: int) -> None:
        self.held, self.tried = np.zeros((2, n_actions, n_actions))
        self.undoers = [NO_ACTION] * n_actions
        self.runs = [0] * n_actions
        self.asked: dict[tuple[int, int, int], list[int]] = {}  # by action and its two symbols
        self.word: list[int] = []
        self.scrutiny = 0  # the run that each "does nothing" must survive, once charts go wrong
        self.quiet = 0  # steps that needed none, since it was last lengthened
        self.running = False
        self.spent = self.wandered = 0
        self.rng = np.random.default_rng(0)

    def suspect(self, geometry: Geometry, test_depth: int) -> None:
        """The laws about words are flawless, yet the chart is not: test the other laws harder."""
        self.undoers = geometry.undoers.tolist()
        if not self.scrutiny:
            self.scrutiny, self.quiet = min(test_depth, FIRST_SCRUTINY), 0
        elif self.quiet >= QUIET:
            self.scrutiny, self.quiet = min(test_depth, 2 * self.scrutiny), 0

    def acquit(self) -> None:
        """The chart is sound again, so the law that was wrong has been found."""
        self.scrutiny = 0

    def question(self, log: Log, laws: Laws) -> int:
        """After a step that changed the symbol: what might undo it? NO_ACTION for no question."""
        if not self.scrutiny and log.length == FIRST_LOOK:
            changes = log.tallies[..., CHANGED].sum()
            self.scrutiny = 2 * FIRST_SCRUTINY * bool(changes < PLAIN * log.length)
        if laws.geometry and self.scrutiny and log.length % 16 == 0:
            self.undoers = laws.geometry.undoers.tolist()
        action = self._scrutinise(log, laws) if self.scrutiny and not self.word else NO_ACTION
        if action != NO_ACTION:
            return action
        self.quiet += 1
        if log.length < 4 or (laws.complete and not self.word):
            return NO_ACTION
        if self.spent < BUDGET:
            action = self._probe(log, laws)
        # A chart that lacks a law unrolls its loops, and would lead the agent round one for ever.
        if action == NO_ACTION and laws.geometry and self.wandered < WANDERING:
            self.wandered += 1
            action = int(self.rng.integers(-len(self.runs), len(self.runs)))
        return max(action, NO_ACTION)

    def _probe(self, log: Log, laws: Laws) -> int:
        actions = log.actions[log.length - 2 : log.length].tolist()
        symbols = log.symbols[log.length - 4 : log.length].tolist()
        first, before, now = symbols[1:]
        if NO_ACTION in actions:
            self.word = []
            return NO_ACTION
        undone, action = first == now != before, actions[1]
        if first != before and _moves(log, first, actions[0]):
            for pair in (tuple(actions), tuple(actions[::-1])):
                self.tried[pair] += 1
                self.held[pair] += undone
        if self.running and first == before == now:  # it has come to a halt, so it is no turn
            self.runs[action], self.word = RUNS, []
        self.running &= bool(self.word)
        if before != now and not (self.word or undone) and _moves(log, before, action):
            self.word = self._experiment(log, laws, action, before, now)
        self.spent += bool(self.word)
        return self.word.pop() if self.word else NO_ACTION

    def _scrutinise(self, log: Log, laws: Laws) -> int:
        """Walking along a wall looks like standing still, until the corner comes."""
        if laws.priors.noise and laws.geometry:
            return NO_ACTION
        tallies, last = log.tallies[log.symbols[log.length - 1]], log.actions[log.length - 1]
        totals = log.tallies[: log.n_symbols]
        idle = ~totals[..., CHANGED].any(0) & ((totals[..., LONGEST] >= self.scrutiny).sum(0) > 1)
        for action in np.roll(np.arange(len(tallies)), -last).tolist():
            undoer = self.undoers[action]
            moves = tallies[action, CHANGED] or (undoer >= 0 and tallies[undoer, ARRIVED])
            if moves or idle[action] or tallies[action, LONGEST] >= self.scrutiny:
                continue
            if not is_proven(tallies, action, undoer):
                quick = action == last and undoer >= 0 and tallies[action, SAME] == 1
                return undoer if quick and tallies[undoer, CHANGED] else action
        return NO_ACTION

    def _experiment(self, log: Log, laws: Laws, action: int, before: int, now: int) -> list[int]:
        geometry = laws.geometry
        if geometry and geometry.turns[action]:
            return []
        hope = (self.held[action] + 1) / (self.tried[action] + 1.5)
        tallies = log.tallies[now]
        hope[tallies[:, SAME] > 2 * tallies[:, CHANGED]] = 0.0
        hope[action] *= 0.9  # a run may as well try this
        if geometry:
            hope[[geometry.explains(a) or geometry.explains(action) for a in range(len(hope))]] = 0
        established = (self.held[action] >= 4).any()
        # Only the beginning of a run is evidence, so one run must not continue another.
        fresh = (log.steps.actions[-LONGEST_CYCLE:] != action).any()
        if self.runs[action] < RUNS and fresh and (hope.max() < HOPE or established):
            self.runs[action] += 1
            self.running = True
            return [action] * (LONGEST_CYCLE - 1)
        asked = self.asked.setdefault((action, before, now), [])
        hope[[other for other in asked if asked.count(other) >= ECHOES]] = 0.0
        if hope.max() < HOPE:
            return []
        asked.append(int(hope.argmax()))
        return asked[-1:]


def _moves(log: Log, symbol: int, action: int) -> bool:
    """Whether a change of symbol was more likely the action's doing than noise."""
    same, changed, *_ = log.tallies[symbol, action].tolist()
    total = log.tallies[: log.n_symbols, action].sum(0).tolist()
    return same <= 2 * changed + 1 or total[CHANGED] < RARE * total[SAME]
