"""The global update's last resort: rebuild from the log under other laws, and keep the best."""

from __future__ import annotations

import numpy as np

from selfreg_ros.config import AgentConfig
from selfreg_ros.learning.charted import Charted
from selfreg_ros.learning.choosing import MATURE, VARIED, YOUTH, choose, is_flawless, is_sound
from selfreg_ros.learning.draft import Draft
from selfreg_ros.learning.flaws import UNTIDY
from selfreg_ros.learning.folded import WINDOW, Folded
from selfreg_ros.learning.geometry import Evidence, Geometry
from selfreg_ros.learning.laws import Laws
from selfreg_ros.learning.log import CHANGED, Log
from selfreg_ros.learning.refolding import refold

JUDGED = 900  # latest steps on which the laws about words are judged
PATIENCE = 0.12  # growth of the log between two attempts; it doubles with each that fails
MOST_PATIENCE = 0.5
CLEAN, NOISY = 0.99, 0.6  # how often a true law is seen to hold, without noise and with it
FIRST_NOISE, FIRST_SLIP = 0.1, 0.05  # where the estimates start
BUMP = 0.15  # how often a move fails, in a world whose walls cannot be seen
PARSED = 4000  # rivals times steps that a draft may advance by in one step of the agent
FEW_RIVALS = 16  # what a draft without noise or bumps keeps, about
TROUBLE = 0.02  # share of upset steps at which a draft is given up
COVERED = 0.24  # share of the moving actions that need a law before a chart is tried
ACCIDENTS = 0.015  # share of the steps; rarer contradictions more likely come from a rare state
CHANCE_AFTER = 1200  # steps before a fold may put anything down to chance
LOUD = 0.04  # noise at which a mature chart is no longer rebuilt
DULL = 0.5  # nats for each symbol, given the one before
BUMP_FAULTS = 16  # surprises after which unseen walls are left to the fold


class Rethinker:
    def __init__(self, config: AgentConfig) -> None:
        self.config = config
        self.drafts: list[Charted] = []  # still catching up with the log
        self.ready: list[Charted] = []
        self.last_try, self.patience, self.troubled = 0, PATIENCE, False
        self.suspect: Geometry | None = None  # laws under which a chart went wrong
        self.acquitted = False  # a chart has since been sound
        self.forgiven = 0  # upsets in that chart
        self.busy = False
        self.was_done = False
        self.bump_faults = 0
        self.flawless = False  # laws about words have never failed, so the world has no noise

    def step(
        self, log: Log, current: Draft, surprised: bool, idle: bool, was_done: bool
    ) -> Draft | None:
        """Do one step's share of the work. Returns a better draft when there is one."""
        self.troubled |= surprised
        self.bump_faults += surprised and bool(current.laws.priors.bump)
        self.was_done = was_done
        if not self.busy and self._due(log, current):
            self._begin(log, current)
        better = self._continue(log, current) if self.busy else None
        if better:
            return better
        if isinstance(current, Folded) and current.news and self._fold_due(log, current, idle):
            return refold(log, self.config, current, self._accidents(log))
        return None

    def conclude(self, log: Log, current: Draft) -> Draft:
        """The best draft of the whole log, however long that takes."""
        if isinstance(current, Folded):
            current = refold(log, self.config, current, self._accidents(log))
        self.troubled = True
        self._begin(log, current)
        while self.busy:
            current = self._continue(log, current) or current
        return current

    def abandon(self, log: Log) -> None:
        self.busy, self.drafts, self.ready, self.last_try = False, [], [], log.length

    def postpone(self, log: Log) -> None:
        """Try nothing until the log has grown by half since the wait began."""
        began = self.last_try if self.patience == MOST_PATIENCE else log.length
        self.abandon(log)
        self.last_try, self.patience = began, MOST_PATIENCE

    def _due(self, log: Log, current: Draft) -> bool:
        waited = log.length - self.last_try
        if not (self.config.use_laws and log.whole and waited >= 4):
            return False
        if isinstance(current, Charted) and current.overturned and not current.laws.priors.noise:
            return waited >= 0.02 * log.length
        if waited < max(10, self.patience * log.length):
            return False
        if isinstance(current, Charted):
            unproven = log.length < YOUTH or not current.laws.complete
            return self.troubled or current.overturned or unproven
        return self.troubled or not log.routine[log.length - 1]

    def _begin(self, log: Log, current: Draft) -> None:
        priors, complete = current.laws.priors, current.laws.complete
        calm = isinstance(current, Charted) and not (self.troubled or current.overturned)
        self.last_try, self.troubled, self.drafts, self.ready = log.length, False, [], []
        seamless = not (priors.noise or priors.bump or current.chart.totals["seams"][0])
        if calm and complete and seamless and log.n_symbols >= VARIED:
            # Its laws stand, but so dull a log may be one loop, which a fold would show.
            self.busy = log.latest(JUDGED).surprisals().mean() < DULL
            return
        # Upsets add up over a long life, and say nothing against a chart that has been done.
        tidy = self.was_done or current.chart.totals["upsets"][0] < UNTIDY * current.chart.size
        if priors.noise > LOUD and complete and current.chart.size > MATURE and tidy:
            return  # steps taken under other doubts would be explained worse, not better
        options = [laws for laws in self._options(log, current) if _covers(laws, log)]
        self.drafts = [Charted(laws, log, self.config) for laws in options]
        self.busy = bool(options) or isinstance(current, Charted)

    def _options(self, log: Log, current: Draft) -> list[Laws]:
        """The laws that the log supports if the world is clean, has unseen walls, or is noisy."""
        old = current.laws
        priors, trusted, n_actions = old.priors, old.geometry, len(old.priors.actions)
        was_noisy = bool(trusted and priors.noise)
        evidence = _evidence(log, Laws(n_actions, trusted), CLEAN)
        clean = evidence.geometry(None if was_noisy else trusted)
        self.flawless = evidence.flawless
        options = [Laws(n_actions, clean), Laws(n_actions, clean, bump=BUMP)] if clean else []
        # Symbols that change for no reason overturn walls, and leave the words' record clean.
        fickle = not old.complete and current.chart.totals["upsets"][0] > 1
        if was_noisy or fickle or not self.flawless:
            noise, slip = (priors.noise, priors.slip) if was_noisy else (FIRST_NOISE, FIRST_SLIP)
            laws = Laws(n_actions, trusted, noise, slip, firm=priors.firm)
            noisy = _evidence(log, laws, NOISY).geometry(trusted)
            if noisy and (fickle or not (self.flawless and noisy == clean)):
                options.append(Laws(n_actions, noisy, noise, slip, firm=priors.firm))
        return options

    def _continue(self, log: Log, current: Draft) -> Draft | None:
        if not self.drafts:
            return self._finish(log, current)
        draft = self.drafts[0]
        priors = draft.laws.priors
        plain = not (priors.noise or priors.bump)
        draft.refit(log)
        stride = max(8, PARSED // (FEW_RIVALS if plain else self.config.rivals))
        until, hopeless = min(log.length, draft.cursor + stride), False
        while draft.cursor < until and not hopeless:
            draft.advance(log, min(until, draft.cursor + 32))
            hopeless = draft.chart.totals["upsets"][0] > 4 + TROUBLE * draft.cursor
        if until < log.length and not hopeless:
            return None
        needless = priors.bump and self.ready and self._needs_no_bumps(draft, log)
        if self.config.repair and not (hopeless or needless) and draft.merge_any(log):
            return None  # one merge a step
        self.drafts.pop(0)
        upsets = int(draft.chart.totals["upsets"][0])
        unsound = hopeless or not is_sound(draft, log)
        if self.flawless and plain and unsound and upsets > self.forgiven:
            self.suspect, self.forgiven = draft.laws.geometry, upsets
        if hopeless or needless:
            return None
        self.ready.append(draft)
        if is_sound(draft, log):
            self.drafts = []  # nothing is left for noise or bumps to explain
            self.acquitted, self.forgiven = True, upsets
        return None

    def _needs_no_bumps(self, draft: Charted, log: Log) -> bool:
        """They would also excuse a chart that is merely warped, or cut a long corridor short."""
        plain = self.ready[0]
        warped = log.n_symbols >= VARIED and not is_flawless(draft)
        return warped or (plain.laws.complete and is_flawless(plain))

    def _finish(self, log: Log, current: Draft) -> Draft | None:
        drafts, self.ready, self.busy = self.ready, [], False
        for draft in drafts:
            draft.refit(log)
            draft.advance(log, log.length)
        bumps = self.bump_faults < BUMP_FAULTS or self.was_done
        winner = choose(log, current, drafts, bumps, self.was_done)
        if isinstance(winner, Charted):
            winner.overturned = False
        failed = winner is current and log.length >= YOUTH
        self.patience = min(MOST_PATIENCE, 2 * self.patience) if failed else PATIENCE
        return None if winner is current else winner

    def _accidents(self, log: Log) -> float:
        """A large deterministic world looks like a small chancy one at first."""
        if self.was_done:
            return 0.0
        return ACCIDENTS if log.length > CHANCE_AFTER and not self.flawless else np.inf

    def _fold_due(self, log: Log, current: Folded, idle: bool) -> bool:
        waited, length = log.length - current.made_at, min(log.length, WINDOW)
        if current.structureless:
            return waited >= length // 8
        hurried = idle or self.troubled
        return waited >= max(2, length // 120) if hurried else waited >= max(6, length // 30)


def _evidence(log: Log, laws: Laws, reliability: float) -> Evidence:
    laws.refit(log)
    return Evidence(log.latest(JUDGED), laws.blocked, reliability, 2 if laws.priors.noise else 3)


def _covers(laws: Laws, log: Log) -> bool:
    """Among many actions, some pair will seem to undo each other by chance."""
    moving = np.flatnonzero(log.tallies[..., CHANGED].any(0)).tolist()
    return bool(laws.geometry and sum(map(laws.geometry.explains, moving)) >= COVERED * len(moving))
