"""The global update's last resort: rebuild from the log under other laws, and keep the best."""

from __future__ import annotations

import numpy as np

from selfreg_ros.config import AgentConfig
from selfreg_ros.learning.charted import Charted
from selfreg_ros.learning.cost import Cost
from selfreg_ros.learning.draft import Draft
from selfreg_ros.learning.folded import WINDOW, Folded
from selfreg_ros.learning.geometry import Evidence, Geometry
from selfreg_ros.learning.laws import Laws
from selfreg_ros.learning.log import Log

JUDGED = 1200  # latest steps on which the laws about words are judged
YOUTH = 2500  # steps during which the laws are reconsidered even without a surprise
PATIENCE = 0.12  # growth of the log between two attempts; it doubles with each that fails
CLEAN, NOISY = 0.99, 0.6  # how often a true law is seen to hold, without noise and with it
FIRST_NOISE, FIRST_SLIP = 0.1, 0.05  # where the estimates start
BUMP = 0.15  # how often a move fails, in a world whose walls cannot be seen
PARSED = 20_000  # rivals times steps that a draft may advance by in one step of the agent
TROUBLE = 0.02  # share of upset steps at which laws no longer deserve the benefit of the doubt
MARGIN = 3.0  # nats by which a draft must win
SIMPLICITY = 10.0  # nats in favour of no bumps and no noise, and of a fold that forgives nothing
EXPLAINED = 0.9  # share of the log that a fold must explain to replace untroubled laws
NO_STRUCTURE_AFTER = 2000  # steps


class Rethinker:
    def __init__(self, config: AgentConfig) -> None:
        self.config = config
        self.drafts: list[Charted] = []  # still catching up with the log
        self.ready: list[Draft] = []
        self.last_try, self.patience, self.troubled = 0, PATIENCE, False
        self.folds = 0
        self.caution = 0.0  # further nats that a merge needs, after some proved wrong

    def step(self, log: Log, current: Draft, surprised: bool, idle: bool) -> Draft | None:
        """Do one step's share of the work. Returns a better draft when there is one."""
        self.troubled |= surprised
        if not self.drafts and self._due(log, current):
            self._begin(log, current)
        if self.drafts:
            better = self._continue(log, current)
            if better:
                return better
        if isinstance(current, Folded) and current.news and self._fold_due(log, current, idle):
            return self._refold(log, current)
        return None

    def conclude(self, log: Log, current: Draft) -> Draft:
        """The best draft of the whole log, however long that takes."""
        if isinstance(current, Folded):
            current = self._refold(log, current)
        self.troubled = True
        self._begin(log, current)
        while self.drafts:
            current = self._continue(log, current) or current
        return current

    def abandon(self, log: Log) -> None:
        self.drafts, self.ready, self.last_try = [], [], log.length

    def _due(self, log: Log, current: Draft) -> bool:
        waited = log.length - self.last_try
        if not (self.config.use_laws and log.whole and waited >= 4):
            return False
        if isinstance(current, Charted) and current.overturned and not current.laws.priors.noise:
            return waited >= 0.02 * log.length
        if waited < max(10, self.patience * log.length):
            return False
        if isinstance(current, Charted):
            return self.troubled or current.overturned or log.length < YOUTH
        return self.troubled or isinstance(current, Folded) and not log.routine[log.length - 1]

    def _begin(self, log: Log, current: Draft) -> None:
        priors, trusted = current.laws.priors, current.laws.geometry
        calm = isinstance(current, Charted) and not (self.troubled or current.overturned)
        self.last_try, self.troubled, self.drafts, self.ready = log.length, False, [], []
        if calm and trusted and not priors.noise and self._complete(current, trusted):
            if log.n_symbols > 6:  # too varied for a chain of look-alikes to hide a loop
                return
        noise, slip = (
            (priors.noise, priors.slip) if trusted and priors.noise else (FIRST_NOISE, FIRST_SLIP)
        )
        n_actions = len(priors.actions)
        clean = _geometry(log, Laws(n_actions, trusted), CLEAN, None if priors.noise else trusted)
        options = [Laws(n_actions, clean), Laws(n_actions, clean, bump=BUMP)] if clean else []
        noisy = _geometry(log, Laws(n_actions, trusted, noise, slip), NOISY, trusted)
        options += [Laws(n_actions, noisy, noise, slip)] if noisy else []
        self.drafts = [Charted(laws, log, self.config.rivals) for laws in options]
        if isinstance(current, Charted) and not self.drafts and current.overturned:
            self.drafts = [Charted(current.laws, log, self.config.rivals)]

    @staticmethod
    def _complete(current: Draft, geometry: Geometry) -> bool:
        """Whether every action that moves has a law, and no transition has broken one."""
        moving = np.flatnonzero(~current.laws.blocked.all(0)).tolist()
        return all(map(geometry.explains, moving)) and not current.chart.totals["seams"][0]

    def _continue(self, log: Log, current: Draft) -> Draft | None:
        draft = self.drafts[0]
        priors = draft.laws.priors
        crowd = self.config.rivals if priors.noise or priors.bump else 16
        draft.laws.refit(log)
        until = min(log.length, draft.cursor + max(8, PARSED // crowd))
        upsets = 0
        while draft.cursor < until and upsets <= 4 + TROUBLE * draft.cursor:
            draft.advance(log, min(until, draft.cursor + 32))
            upsets = int(draft.chart.totals["upsets"][0])
        hopeless = upsets > 4 + TROUBLE * draft.cursor
        if until < log.length and not hopeless:
            return None
        self.drafts.pop(0)
        if not hopeless:
            if self.config.repair:
                draft.merge_all(log, self.caution)
            self.ready.append(draft)
        return None if self.drafts else self._choose(log, current)

    def _choose(self, log: Log, current: Draft) -> Draft | None:
        times = log.instructive(log.length)
        gains = log.steps.picked(times).surprisals()
        drafts, self.ready = self.ready, []
        for draft in drafts:
            assert isinstance(draft, Charted)
            draft.laws.refit(log)
            draft.advance(log, log.length)
        costs = [draft.cost(log, times, gains) for draft in (current, *drafts)]
        scores = [
            _score(draft, cost) for draft, cost in zip((current, *drafts), costs, strict=True)
        ]
        if isinstance(current, Charted):
            outdated = any(_outdates(draft, current) for draft in drafts)
            scores[0] += np.inf if outdated else -MARGIN
            current.overturned = False
        charts = range(isinstance(current, Folded), len(scores))
        best = min(charts, key=scores.__getitem__, default=0)
        chosen, troubled = (current, *drafts)[best], costs[best].upsets > 2 + TROUBLE * len(times)
        if isinstance(chosen, Charted) and len(times) < (WINDOW if troubled else YOUTH):
            fold = Folded.of(log)
            cost = fold.cost(log, times, gains)
            if (troubled or cost.explained > EXPLAINED) and cost.nats + MARGIN < scores[best]:
                chosen = fold
        changed = chosen is not current and not (
            isinstance(chosen, Folded) and isinstance(current, Folded)
        )
        young = log.length < YOUTH
        self.patience = PATIENCE if changed or young else min(1.0, 2 * self.patience)
        if isinstance(chosen, Charted) and changed and chosen.laws.priors.noise:
            _adopt_levels(chosen.laws, costs[best])
        return chosen if changed else None

    def _fold_due(self, log: Log, current: Folded, idle: bool) -> bool:
        waited, length = log.length - current.made_at, min(log.length, WINDOW)
        if current.structureless:
            return waited >= length // 8
        hurried = idle or self.troubled
        return waited >= max(2, length // 120) if hurried else waited >= max(6, length // 30)

    def _refold(self, log: Log, current: Folded) -> Folded:
        draft = Folded.of(log, current.forgiving)
        self.folds += 1
        if log.length < 200 or (self.folds % 4 and not current.structureless):
            return draft
        times = log.instructive(WINDOW)
        steps = log.steps.picked(times)
        gains = steps.surprisals()
        both = draft, Folded.of(log, not current.forgiving)
        nats = [_score(each, each.cost(log, times, gains)) for each in both]
        draft = both[int(np.argmin(nats))]
        shares = np.bincount(steps.symbols)[steps.symbols] / len(times)
        if len(times) > NO_STRUCTURE_AFTER and min(nats) > -0.95 * np.log(shares).sum() > 100:
            draft = both[current.forgiving]
            draft.give_up()
        return draft


def _geometry(
    log: Log, laws: Laws, reliability: float, trusted: Geometry | None
) -> Geometry | None:
    laws.refit(log)
    return Evidence(log.latest(JUDGED), laws.blocked, reliability).geometry(trusted)


def _score(draft: Draft, cost: Cost) -> float:
    priors = draft.laws.priors
    if isinstance(draft, Folded):
        return cost.nats * 1.25 + 4 * SIMPLICITY if draft.forgiving else cost.nats
    return cost.nats + SIMPLICITY * (bool(priors.bump) + bool(priors.noise))


def _outdates(draft: Draft, current: Charted) -> bool:
    """Whether a draft is the current one made again, after one of its laws has fallen."""
    old, new = current.laws.priors, draft.laws.priors
    alike = (old.bump, bool(old.noise)) == (new.bump, bool(new.noise))
    return (
        alike
        and (current.overturned or draft.laws.geometry != current.laws.geometry)
        and not old.noise
    )


def _adopt_levels(laws: Laws, cost: Cost) -> None:
    priors = laws.priors
    noise, slip = (priors.noise + 1.15 * cost.noise) / 2, (priors.slip + cost.slip) / 2
    laws.priors = priors._replace(noise=max(noise, 0.005), slip=max(slip, 0.002))
