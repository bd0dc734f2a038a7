"""Set words to be tried from set states: long runs, checks of walls and warps, and replays."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import kernel
from selfreg_ros.learning.charted import HINDSIGHT, Charted
from selfreg_ros.learning.commit import JUMPED, RESYMBOLED, SECOND
from selfreg_ros.learning.contradictions import REPLAYED
from selfreg_ros.learning.draft import Draft
from selfreg_ros.learning.flaws import TROUBLED
from selfreg_ros.learning.log import Log
from selfreg_ros.learning.walls import unproven_walls
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE
from selfreg_ros.model.model import Model
from selfreg_ros.model.separation import separating_word

RUN_BUDGET = 40  # runs, beyond which each action gets one rather than one for each symbol
TIMED = -3.0  # nats for a wrong length at which a run of look-alikes needs no more crossings
MOST_REPEATS = 60  # of one crossing, or of one wall test
PRESSED = 12  # times that a move which fails against the laws is repeated, under slip
ONWARD = 8  # steps that follow a way through the end of a warp
MOST_JUNCTIONS = 16  # such ends that are tested so
MOST_REPLAYS = 6  # of surprises at one transition; after that it may be chance
MOST_RETURNS = 24  # the same for a contradiction that is still in the log before the first done

# A trial's subject: its kind, then a symbol, state id or time, then actions or a count.
RUN, BUMP, REPLAY, CROSSING, WALL, WARP = range(6)
Subject = tuple[int, ...]


class Trials:
    def __init__(self) -> None:
        self.due: dict[int, list[tuple[Subject, list[int]]]] = {}  # by state
        self.passed: dict[Subject, int] = {}  # how often
        self.subject: Subject = (RUN, 0, 0)
        self.word: list[int] = []  # what is left of the present trial, the next action last
        self.began = 0
        self.surprise = -1  # the time of one that may still need a replay
        self.replays: dict[tuple[int, ...], int] = {}  # by the symbols and action that surprised

    @property
    def busy(self) -> bool:
        return bool(self.word) or self.surprise >= 0

    @property
    def crossing(self) -> bool:
        return bool(self.word) and self.subject[0] == CROSSING

    def forget_places(self) -> None:
        self.due = {}

    def abandon(self) -> None:
        """The log's steps have new times."""
        self.word, self.surprise = [], -1

    def question(self, log: Log, row: int) -> int:
        """The next action of a trial, or NO_ACTION."""
        if not self.word and row in self.due:
            self.subject, word = self.due[row].pop()
            self.word, self.began = word[::-1], log.length - 1
            if not self.due[row]:
                del self.due[row]
        return self.word[-1] if self.word else NO_ACTION

    def follow(self, log: Log, draft: Draft, surprised: bool, settled: bool) -> bool:
        """Take in the latest step. Returns False if it broke a trial off.

        Until the model has been `settled` once, a change is more likely a mistake of its own.
        """
        priors, time, action = draft.laws.priors, log.length - 1, log.actions[log.length - 1]
        replaying = bool(self.word) and self.subject[0] == REPLAY
        if surprised and replaying and self.subject[2] > 1:
            # It was no kidnapping, retries have not mended it, and any state may be the wrong one.
            states = draft.full_trail(log.length).states[self.began :]
            draft.chart.cells["trouble"][states[states < draft.chart.size]] = TROUBLED
        elif surprised and priors.charted and not priors.noise and self.surprise < 0:
            self.surprise = time
        if 0 <= self.surprise <= time - HINDSIGHT:
            self._plan_replay(log, draft, settled)
            self.surprise = -1
        if not self.word:
            return True
        # An episode's end cuts every trial short, and would do so again.
        kept = action in (self.word.pop(), NO_ACTION) and not surprised
        if kept and (action == NO_ACTION or not self.word):
            self.passed[self.subject] = self.passed.get(self.subject, 0) + 1
        self.word = self.word if kept and action != NO_ACTION else []
        return kept

    def plan(self, draft: Draft, model: Model, depth: int) -> None:
        """One run wherever the model says that repeating an action never changes the symbol."""
        size, priors = draft.chart.size, draft.laws.priors
        symbols, successors = draft.chart.cells["symbol"][:size], model.targets[:size, :, 0].copy()
        within, staying = (
            (model.reachable() & (symbols >= 0))[:, None],
            successors == np.arange(size)[:, None],
        )
        endless, undoers = _endless(symbols.copy(), successors) & within, priors.actions["undoer"]
        per_action = (endless | ~within).all(0) & priors.charted
        for action in np.flatnonzero(undoers != NO_ACTION).tolist():
            # Had the action led anywhere, its undoer would have led back.
            proved = endless[:, action] & staying[:, action] & ~staying[:, undoers[action]]
            endless[np.isin(symbols, symbols[proved]), action] = False
        places = np.argwhere(endless)
        places = places[np.argsort(np.abs(places[:, 0] - model.row), kind="stable")]
        kinds = np.unique(
            symbols[places[:, 0]] * model.n_actions + places[:, 1], return_index=True
        )[1]
        per_action |= len(kinds) > RUN_BUDGET
        ran, self.due = {subject[2] for subject in self.passed if subject[0] == RUN}, {}
        for row, action in places[np.sort(kinds)].tolist():
            if not (per_action[action] and action in ran):
                ran.add(action)
                self._schedule(draft, row, (RUN, int(symbols[row]), action), [action] * (depth + 1))
        # A move that fails without warning may be a step among look-alikes; its undoer will tell.
        if (bumps := staying & within & (undoers != NO_ACTION)).any():
            for row, action in np.argwhere(bumps & ~draft.laws.blocked[symbols]).tolist():
                # Under slip its answer is unclear, so the move is pressed until the symbol changes.
                word = [action] * (PRESSED if priors.slip else 1) + [int(undoers[action])]
                self._schedule(draft, row, (BUMP, model.id_of(row), action), word)
        self._plan_warp_tests(draft, model, successors, within & ~staying)

    def _plan_warp_tests(
        self, draft: Draft, model: Model, successors: np.ndarray, moves: np.ndarray
    ) -> None:
        """Where a move is not undone, two places may be charted as one: try all ways through."""
        undoers = draft.laws.priors.actions["undoer"]
        back = successors[successors, undoers]
        one_way = (back != np.arange(len(back))[:, None]) & moves & (undoers != NO_ACTION)
        for row, action in np.argwhere(one_way).tolist():
            test = separating_word(model.symbols, model.targets, int(back[row, action]), row)
            word = [action, int(undoers[action]), *test.tolist()]
            self._schedule(draft, row, (WARP, model.id_of(row), *word), word)
        for junction in np.unique(successors[one_way])[:MOST_JUNCTIONS].tolist():
            for row, action in np.argwhere((successors == junction) & moves).tolist():
                for way_out in np.flatnonzero(moves[junction]).tolist():
                    passed = [junction, successors[junction, way_out]]
                    word = [action, way_out, *_onward(successors, passed)]
                    self._schedule(draft, row, (WARP, model.id_of(row), *word), word)

    def plan_wall_tests(self, draft: Draft, model: Model) -> bool:
        """Under noise, follow each kind of wall by its undoer. True once all are proven."""
        priors, size = draft.laws.priors, draft.chart.size
        symbols = np.where(model.reachable(), draft.chart.cells["symbol"][:size], -1)
        proven = True
        for symbol, action in np.argwhere(unproven_walls(priors)).tolist():
            rows = np.flatnonzero(symbols == symbol)
            if len(rows):
                row = int(rows[np.abs(rows - model.row).argmin()])
                word = [action, int(priors.actions["undoer"][action])]
                proven &= not self._schedule(draft, row, (WALL, symbol, action), word, MOST_REPEATS)
        return proven

    def plan_crossings(self, log: Log, draft: Draft, model: Model) -> bool:
        """Under slip, cross each run of look-alikes until its length is sure. True once all are."""
        lengths, timed, leading, short, long = draft.timing(log)
        unsure = timed & leading & ((short > TIMED) | ((long > TIMED) & (lengths > 2)))
        within = model.reachable()[: len(unsure), None]
        sure = True
        for row, action in np.argwhere(unsure & within).tolist():
            subject, word = (CROSSING, model.id_of(row), action), [action] * lengths[row, action]
            sure &= not self._schedule(draft, row, subject, word, MOST_REPEATS)
        return sure

    def plan_replays(self, log: Log, draft: Charted, model: Model) -> bool:
        """Without noise, go each way again that contradicts the chart. True once none is left."""
        within, asked = model.reachable(), set()
        for way, *_ in draft.contradictions(log):
            fault = (int(log.symbols[way["time"][-1] - 1]), *way[["action", "seen"]][-1].item())
            row, count = int(way["source"][0]), self.replays.get(fault, 0)
            if within[row] and count < MOST_RETURNS and fault not in asked:
                self.replays[fault] = count + 1
                asked.add(fault)
                self._schedule(draft, row, (REPLAY, log.length, 0), way["action"].tolist())
        return not asked

    def _plan_replay(self, log: Log, draft: Draft, settled: bool) -> None:
        """A kidnapping does not happen again; a wrong transition on the way to it does."""
        trail, end = draft.full_trail(log.length), self.surprise + 1
        first = max(0, end - 4 * REPLAYED)
        key = int(log.symbols[end - 2]), int(log.actions[end - 1])
        self.replays[key] = count = self.replays.get(key, 0) + 1
        changed = trail.states[first:][trail.marks[first:] & RESYMBOLED > 0]
        if count <= MOST_REPLAYS and not settled:
            draft.chart.cells["trouble"][changed[changed < draft.chart.size]] = TROUBLED
        if not (trail.marks[first:] & (JUMPED | SECOND)).any():
            return
        moves = first + np.flatnonzero(np.diff(trail.states[first:end]))
        start = int(moves[-REPLAYED:][0]) if len(moves) else end - 2
        word, row = log.actions[start + 1 : end].tolist(), int(trail.states[start])
        if NO_ACTION not in word and 0 <= row < draft.chart.size and count <= MOST_REPLAYS:
            self._schedule(draft, row, (REPLAY, end, 0 if settled and count < 3 else count), word)

    def _schedule(
        self, draft: Draft, row: int, subject: Subject, word: list[int], times: int = 1
    ) -> bool:
        """Unless the trial has been passed so many `times`. Returns whether it is now due."""
        if self.passed.get(subject, 0) >= times:
            return False
        if (subject, word) not in self.due.setdefault(row, []):
            self.due[row].append((subject, word))
        wanted = draft.chart.links["wanted"]
        wanted[row, word[0]] = max(1, wanted[row, word[0]])
        draft.stale.append(row)
        return True


@kernel
def _endless(symbols: np.ndarray, successors: np.ndarray) -> np.ndarray:
    """(states, actions) whether repeating the action comes back, by way of look-alikes only."""
    endless = np.zeros(successors.shape, np.bool_)
    for action in range(successors.shape[1]):
        walk = np.full(len(symbols), -1)
        for start in range(len(symbols)):
            state = start
            while state != NO_STATE and walk[state] < 0 and symbols[state] == symbols[start]:
                walk[state], state = start, successors[state, action]
            while state != NO_STATE and walk[state] == start and not endless[state, action]:
                endless[state, action], state = True, successors[state, action]
    return endless


def _onward(successors: np.ndarray, passed: list[int]) -> list[int]:
    """A word that goes on from the last of some states, and meets none of them again."""
    word: list[int] = []
    while len(word) < ONWARD:
        ways = np.flatnonzero(~np.isin(successors[passed[-1]], passed))
        if not len(ways):
            break
        word.append(int(ways[0]))
        passed.append(successors[passed[-1], ways[0]])
    return word
