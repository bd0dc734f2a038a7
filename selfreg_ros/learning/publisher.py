"""Builds each step's update, and keeps the learner's own copy of the model up to date."""

from __future__ import annotations

import numpy as np

from selfreg_ros.estimation.metacognition import judge
from selfreg_ros.learning.commit import FIRM_VOTES
from selfreg_ros.learning.draft import Draft
from selfreg_ros.learning.identity import Identities
from selfreg_ros.learning.log import Log
from selfreg_ros.learning.publishing import Edition, render
from selfreg_ros.model.hmm import NO_STATE
from selfreg_ros.model.messages import NOTHING, NOWHERE, Belief, Outlook, Update, Verdict
from selfreg_ros.model.model import Model
from selfreg_ros.model.tracking import Tracker

RECOGNISED = 64  # latest steps from which the agent is found again in a rebuilt model


class Publisher:
    _rows: tuple[np.ndarray, np.ndarray, np.ndarray]  # from `render` to `publish`

    def __init__(self) -> None:
        self.whole = False  # the states have new numbers
        self.size = 0
        self.touched = NOTHING  # rows that the best rival bore on last time
        self.cut_off = np.zeros(0, bool)
        self.n_cut_off = 0
        self.stranded = False  # a real part of the world is among them
        self.recut = False
        self.question = NOTHING

    def render(
        self, log: Log, draft: Draft, model: Model, identities: Identities, search: bool
    ) -> tuple[int, int] | None:
        """Prepare the changed rows. Returns two states that are one, if it finds any."""
        chart, path = draft.chart, draft.path
        self.recut |= draft.all_stale
        if self.whole:
            self.cut_off, self.n_cut_off, self.recut = self.cut_off[:0], 0, True
        elif model.known and (self.recut or self._is_cut_off(model.row)):
            self._cut(draft, model)
        if draft.all_stale or self.whole:
            stale = np.arange(chart.size, dtype=np.int32)
        elif draft.stale:
            stale = np.array([*self.touched.tolist(), *draft.stale], np.int32)
        else:
            stale = self.touched
        draft.stale, draft.all_stale = [], False
        shown = 0 if self.whole else model.outlook.size
        edition = Edition(
            log.alphabet, identities.ids, identities.offset, self.cut_off,
            model.states[:shown], model.edges,
        )  # fmt: skip
        rows, states, edges, self.touched, self.size, state, twin = render(
            chart, draft.laws.priors, log.steps, path, edition, stale, search
        )
        self._rows = rows, states, edges
        return None if twin == NO_STATE else (state, twin)

    def publish(
        self,
        log: Log,
        draft: Draft,
        model: Model,
        verdict: Verdict,
        belief: Belief,
        known: bool,
        question: np.ndarray,
        identities: Identities,
    ) -> Update:
        priors, size = draft.laws.priors, self.size
        outlook = Outlook(
            size, size - self.n_cut_off, log.n_symbols, int(verdict), priors.charted,
            priors.noise, priors.slip, draft.novelty,
        )  # fmt: skip
        update = Update(
            model.version + 1, self.whole, known, outlook, belief, *self._rows,
            question, identities.merges,
        )  # fmt: skip
        model.apply(update)
        if self.whole and not priors.charted:
            actions, symbols = log.latest(RECOGNISED)
            belief, _ = Tracker().follow(model, NOWHERE, actions, log.alphabet[symbols])
            update = update._replace(belief=belief, known=judge(belief, surprised=False))
            model.apply(update)
        self.whole, self.question, identities.merges = False, question, NOTHING
        return update

    def snapshot(self, model: Model) -> Update:
        size = model.outlook.size
        return Update(
            model.version, True, model.known, model.outlook, model.belief,
            np.arange(size, dtype=np.int32), model.states[:size].copy(), model.edges[:size].copy(),
            self.question, np.array(list(model.retired.items()), np.int32).ravel(),
        )  # fmt: skip

    def _is_cut_off(self, row: int) -> bool:
        return bool(self.n_cut_off and row < len(self.cut_off) and self.cut_off[row])

    def _cut(self, draft: Draft, model: Model) -> None:
        cut_off = ~model.reachable()[: draft.chart.size]
        n_cut_off = int(cut_off.sum())
        draft.all_stale |= bool(n_cut_off or self.n_cut_off)
        votes = draft.chart.cells["votes"][: len(cut_off)][cut_off]
        self.stranded = bool((votes >= (FIRM_VOTES if draft.laws.priors.noise else 0)).any())
        self.cut_off, self.n_cut_off, self.recut = cut_off, n_cut_off, False
