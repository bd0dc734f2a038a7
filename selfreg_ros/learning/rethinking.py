"""The global update's last resort: rebuild from the log under other laws, and keep the best."""

from __future__ import annotations

import numpy as np

from selfreg_ros.config import AgentConfig
from selfreg_ros.learning.charted import Charted
from selfreg_ros.learning.commit import UPSET
from selfreg_ros.learning.cost import Cost
from selfreg_ros.learning.draft import Draft
from selfreg_ros.learning.folded import WINDOW, Folded
from selfreg_ros.learning.geometry import Evidence, Geometry
from selfreg_ros.learning.laws import Laws
from selfreg_ros.learning.log import CHANGED, Log
from selfreg_ros.learning.refolding import refold

JUDGED = 900  # latest steps on which the laws about words are judged
YOUTH = 2500  # steps during which the laws are reconsidered even without a surprise
PATIENCE = 0.12  # growth of the log between two attempts; it doubles with each that fails
CLEAN, NOISY = 0.99, 0.6  # how often a true law is seen to hold, without noise and with it
FIRST_NOISE, FIRST_SLIP = 0.1, 0.05  # where the estimates start
BUMP = 0.15  # how often a move fails, in a world whose walls cannot be seen
PARSED = 8000  # rivals times steps that a draft may advance by in one step of the agent
TROUBLE = 0.02  # share of upset steps at which a draft is given up
COVERED = 0.24  # share of the moving actions that need a law before a chart is tried
ACCIDENTS = 0.015  # share of the steps; rarer contradictions more likely come from a rare state
CHANCE_AFTER = 1200  # steps before a fold may put anything down to chance
LOUD = 0.04  # noise at which a mature chart is no longer rebuilt
MATURE = 60  # states from which a chart gives way only to one with far fewer upsets
BUMP_FAULTS = 7  # surprises after which unseen walls are left to the fold
RARELY = 40  # states for each upset that a warp or a door would explain
FORESEEN = 12  # right predictions that excuse one upset
MARGIN = 3.0  # nats by which a draft must win
SIMPLICITY = 10.0  # nats in favour of no bumps and no noise
VARIED = 7  # symbols; with fewer, a flawless chart may still be a loop unrolled
FOLD_HANDICAP = 1.5  # a fold can fit any short log, and so must be much the cheaper
EXPLAINED = 0.9  # share of the log that a fold must explain to replace untroubled laws


class Rethinker:
    def __init__(self, config: AgentConfig) -> None:
        self.config = config
        self.drafts: list[Charted] = []  # still catching up with the log
        self.ready: list[Charted] = []
        self.last_try, self.patience, self.troubled = 0, PATIENCE, False
        self.suspect: Geometry | None = None  # laws under which a chart went wrong
        self.forgiven = 0  # upsets in that chart
        self.busy = False
        self.was_done = False
        self.bump_faults = 0
        self.flawless = False  # laws about words have never failed, so the world has no noise
        self.caution = 0.0  # further nats that a merge needs, after some proved wrong

    def step(self, log: Log, current: Draft, surprised: bool, idle: bool) -> Draft | None:
        """Do one step's share of the work. Returns a better draft when there is one."""
        self.troubled |= surprised
        self.bump_faults += surprised and bool(current.laws.priors.bump)
        self.was_done |= bool(log.routine[log.length - 1])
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
        return self.troubled or isinstance(current, Folded) and not log.routine[log.length - 1]

    def _begin(self, log: Log, current: Draft) -> None:
        priors, trusted = current.laws.priors, current.laws.geometry
        calm = isinstance(current, Charted) and not (self.troubled or current.overturned)
        self.last_try, self.troubled, self.drafts, self.ready = log.length, False, [], []
        if (
            calm
            and current.laws.complete
            and not (priors.noise or current.chart.totals["seams"][0])
        ):
            if log.n_symbols >= VARIED:
                return
        noise, slip = (
            (priors.noise, priors.slip) if trusted and priors.noise else (FIRST_NOISE, FIRST_SLIP)
        )
        n_actions = len(priors.actions)
        if priors.noise > LOUD and current.laws.complete and current.chart.size > MATURE:
            return  # steps taken under other doubts would be explained worse, not better
        evidence = _evidence(log, Laws(n_actions, trusted), CLEAN)
        clean = evidence.geometry(None if priors.noise else trusted)
        self.flawless = evidence.flawless
        options = [Laws(n_actions, clean), Laws(n_actions, clean, bump=BUMP)] if clean else []
        if not evidence.flawless or priors.noise and trusted:
            laws = Laws(n_actions, trusted, noise, slip, firm=priors.firm)
            noisy = _evidence(log, laws, NOISY).geometry(trusted)
            if noisy and not (evidence.flawless and noisy == clean):
                options.append(Laws(n_actions, noisy, noise, slip, firm=priors.firm))
        options = [laws for laws in options if _covers(laws, log)]
        self.drafts = [Charted(laws, log, self.config) for laws in options]
        self.busy = bool(options) or isinstance(current, Charted)

    def _continue(self, log: Log, current: Draft) -> Draft | None:
        if not self.drafts:
            self.busy = False
            return self._choose(log, current)
        draft = self.drafts[0]
        priors = draft.laws.priors
        crowd = self.config.rivals if priors.noise or priors.bump else 16
        draft.refit(log)
        until = min(log.length, draft.cursor + max(8, PARSED // crowd))
        upsets = 0
        while draft.cursor < until and upsets <= 4 + TROUBLE * draft.cursor:
            draft.advance(log, min(until, draft.cursor + 32))
            upsets = int(draft.chart.totals["upsets"][0])
        hopeless = upsets > 4 + TROUBLE * draft.cursor
        if until < log.length and not hopeless:
            return None
        self.drafts.pop(0)
        if self.flawless and not (priors.noise or priors.bump) and upsets > self.forgiven:
            if hopeless or not _is_sound(draft, log):
                self.suspect, self.forgiven = draft.laws.geometry, upsets
        if not hopeless:
            if self.config.repair:
                draft.merge_all(log, self.caution)
            # Bumps would also excuse the mistakes of a chart that is merely warped.
            if not (priors.bump and upsets and self.ready and log.n_symbols >= VARIED):
                self.ready.append(draft)
            if _is_sound(draft, log):
                self.drafts = []  # nothing is left for noise or bumps to explain
        return None

    def _choose(self, log: Log, current: Draft) -> Draft | None:
        times = log.instructive(log.length)
        gains = log.steps.picked(times).surprisals()
        drafts, self.ready = self.ready, []
        for draft in drafts:
            draft.refit(log)
            draft.advance(log, log.length)
            draft.overturned = False
        if isinstance(current, Charted):
            if not any(_outdates(draft, current, log) for draft in drafts):
                drafts.append(current)
            current.overturned = False
        if current in drafts and current.chart.size > MATURE:
            drafts = [d for d in drafts if d is current or _may_replace(d, current, log)]
        if self.bump_faults >= BUMP_FAULTS and not self.was_done:
            drafts = [draft for draft in drafts if not draft.laws.priors.bump]
        chosen, best = None, np.inf
        for draft in drafts:
            cost = draft.cost(log, times, gains)
            score = _score(draft, cost) - MARGIN * (draft is current)
            if score < best and _earns_its_place(draft, cost, gains.sum(), draft is current):
                chosen, best, its_cost = draft, score, cost
        winner = chosen or (current if len(times) > WINDOW else None)
        if winner is None or len(times) < (YOUTH if winner.laws.complete else 8 * YOUTH):
            fold = Folded.of(log)
            cost = fold.cost(log, times, gains)
            settled = (
                cost.explained > EXPLAINED and fold.chart.links["wanted"].mean() < 1 - EXPLAINED
            )
            lawless = chosen is not None and not chosen.laws.complete and cost.explained > EXPLAINED
            if (
                winner is None
                or (lawless and cost.nats < best)
                or (settled and FOLD_HANDICAP * cost.nats + MARGIN < best)
            ):
                winner = current if isinstance(current, Folded) else fold
                fold.audit(log)
        changed = winner is not current
        self.patience = PATIENCE if changed or log.length < YOUTH else min(1.0, 2 * self.patience)
        if winner is chosen and changed and winner.laws.priors.noise:
            _adopt_levels(winner.laws, its_cost)
        return winner if changed else None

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


def _score(draft: Draft, cost: Cost) -> float:
    priors = draft.laws.priors
    return cost.nats + SIMPLICITY * (bool(priors.bump) + bool(priors.noise))


def _earns_its_place(draft: Charted, cost: Cost, without_model: float, reigning: bool) -> bool:
    """Laws must compress the log or, while there has been little to compress, be nearly flawless."""
    priors = draft.laws.priors
    if cost.nats + SIMPLICITY < without_model * (1.1 if reigning else 0.95):
        return True
    flawless = cost.upsets <= 2 * reigning + cost.foreseen / FORESEEN
    return flawless and cost.foreseen > 1 and not (priors.noise or priors.bump)


def _outdates(draft: Charted, current: Charted, log: Log) -> bool:
    """Whether a draft does without the current one's excuses, or is it made again under new laws."""
    old, new = current.laws.priors, draft.laws.priors
    if _is_sound(draft, log) and (old.bump or old.noise):
        return draft.laws.complete
    changed = current.overturned or draft.laws.geometry != current.laws.geometry
    bloated = draft.chart.size > 1.5 * current.chart.size + 2 * MATURE
    return (
        changed and not bloated and (old.bump, old.noise) == (new.bump, new.noise) and not old.noise
    )


def _covers(laws: Laws, log: Log) -> bool:
    """Among many actions, some pair will seem to undo each other by chance."""
    moving = np.flatnonzero(log.tallies[..., CHANGED].any(0)).tolist()
    return bool(laws.geometry and sum(map(laws.geometry.explains, moving)) >= COVERED * len(moving))


def _may_replace(draft: Charted, current: Draft, log: Log) -> bool:
    """A rebuild has no say in which steps were taken, so it makes mistakes of its own."""
    if draft.laws.geometry != current.laws.geometry:
        return True
    upsets = [
        np.count_nonzero(each.full_trail(log.length).marks & UPSET) for each in (draft, current)
    ]
    return 2 * upsets[0] < upsets[1]


def _is_sound(draft: Charted, log: Log) -> bool:
    """Whether a draft without noise or bumps has no more upsets than warps or doors would cause."""
    priors, chart = draft.laws.priors, draft.chart
    if priors.noise or priors.bump or log.n_symbols < VARIED:
        return False
    upsets = chart.totals["upsets"][0] + (draft.path["marks"] & UPSET).any()
    return bool(upsets <= chart.size / RARELY)


def _adopt_levels(laws: Laws, cost: Cost) -> None:
    priors = laws.priors
    noise, slip = (priors.noise + 1.15 * cost.noise) / 2, (priors.slip + cost.slip) / 2
    laws.priors = priors._replace(noise=max(noise, 0.005), slip=max(slip, 0.002))
