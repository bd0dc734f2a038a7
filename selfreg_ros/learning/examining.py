"""What has to happen before the agent may say that it is done."""

from __future__ import annotations

import numpy as np

from selfreg_ros.learning.audit import audit
from selfreg_ros.learning.charted import Charted
from selfreg_ros.learning.draft import Draft
from selfreg_ros.learning.folded import Folded
from selfreg_ros.learning.log import Log
from selfreg_ros.learning.trials import Trials
from selfreg_ros.model.hmm import NO_STATE
from selfreg_ros.model.model import Model
from selfreg_ros.model.rows import SETTLED

CHARTED_TESTS = 2  # random steps for each step of test depth, where laws hold
LEAST_TESTS = 12  # the same where none do
STRANDED = 0.97  # share of the states within reach, below which the way back is sought harder
TESTS_PER_TRANSITION = 5
SLIPPERY = 0.01  # slip from which the length of a run of look-alikes is in doubt


class Examiner:
    def __init__(self, test_depth: int) -> None:
        self.test_depth = test_depth
        self.done = False
        self.was_done = False
        self.tested = 0  # steps without an open end, since the last surprise
        self.idle = 0  # the same, in a row
        self.last_surprise = 0
        self.audited = False
        self.planned = False
        self.trials = Trials()

    def doubt(self, log: Log) -> None:
        """Something has happened that the model did not foresee."""
        self.done, self.tested, self.last_surprise = False, 0, log.length
        self.audited = self.planned = False

    def notice_growth(self, log: Log, draft: Draft) -> None:
        """The model has a new state. Under noise one may come and go, and prove nothing."""
        if not draft.laws.priors.noise:
            self.doubt(log)

    def restart(self) -> None:
        """The states have new numbers."""
        self.audited = self.planned = False
        self.trials.forget_places()

    def step(self, log: Log, draft: Draft, model: Model, surprised: bool) -> None:
        """Move the examination on. `model` is as it was before the log's latest step."""
        if surprised:
            self.doubt(log)
        if self.done:
            return
        trials, priors = self.trials, draft.laws.priors
        crossing = trials.crossing
        self.planned &= trials.follow(log, draft, surprised, self.was_done)
        if crossing and not trials.crossing and draft.chart.size <= model.outlook.size:
            trials.plan_crossings(log, draft, model)  # again, while the agent is still there
        if model.open_ends[:SETTLED].any() or model.row == NO_STATE or trials.busy:
            self.idle = 0
            return
        self.idle, self.tested = self.idle + 1, self.tested + 1
        committed = draft.chart.size == model.outlook.size
        if not self.planned or trials.due:
            # Runs are long, and random words find a young model's faults sooner.
            transitions = model.outlook.n_states * model.n_actions
            if committed and (
                priors.charted or self.tested > (TESTS_PER_TRANSITION - 1) * transitions
            ):
                trials.plan(draft, model, self.test_depth)
                self.planned = not len(priors.firm) or trials.plan_wall_tests(draft, model)
                self.planned &= priors.slip < SLIPPERY or trials.plan_crossings(log, draft, model)
                if isinstance(draft, Charted) and not (priors.noise or self.was_done):
                    self.planned &= trials.plan_replays(log, draft, model)
        elif not self.audited:
            if self.idle >= len(draft.path) and committed:
                self._audit(log, draft, model)
        elif self.tested >= self._tests_needed(draft, model) and model.known:
            blind = not model.emits[: model.outlook.size][model.reachable()].any()
            unfinished = isinstance(draft, Folded) and (draft.news or draft.structureless)
            self.done = not (blind or unfinished)
            self.was_done |= self.done

    def _audit(self, log: Log, draft: Draft, model: Model) -> None:
        chart, size, within = draft.chart, model.outlook.size, model.reachable()
        successors = model.targets[:size, :, 0].copy()
        finished = audit(chart, successors, within, log.steps, draft.full_trail(log.length))
        doubted = np.flatnonzero((chart.links["lookalike"][:size] != NO_STATE).any(1) & within)
        draft.stale += doubted.tolist()
        self.audited = finished and not len(doubted)

    def _tests_needed(self, draft: Draft, model: Model) -> int:
        priors, transitions = draft.laws.priors, model.outlook.n_states * model.n_actions
        if priors.charted:
            stranded = model.outlook.n_states < STRANDED * model.outlook.size
            # Where the laws have been broken, a wrong transition can hide among look-alikes.
            broken = not self.was_done and draft.chart.totals["upsets"][0] > 0
            return CHARTED_TESTS * self.test_depth + (
                2 * transitions if stranded else transitions * bool(priors.noise or broken)
            )
        # A world that took long to stop surprising probably hides more.
        hardest = min(self.last_surprise, 8 * TESTS_PER_TRANSITION * transitions)
        return max(LEAST_TESTS * self.test_depth, TESTS_PER_TRANSITION * transitions, hardest)
