"""The routine global update of a chart (section 2.4.1), at a cost that stays constant a step."""

from __future__ import annotations

import numpy as np

from selfreg_ros.learning.charted import Charted
from selfreg_ros.learning.draft import Draft
from selfreg_ros.learning.flaws import TROUBLED, exceptions, troubled
from selfreg_ros.learning.forks import move_forks_back
from selfreg_ros.learning.identity import Identities
from selfreg_ros.learning.leftovers import drop_leftovers
from selfreg_ros.learning.log import Log
from selfreg_ros.model.baum_welch import expected_counts
from selfreg_ros.model.model import Model
from selfreg_ros.model.rows import SETTLED

LEAST_GAP = 32  # steps between reviews
STATES_PER_STEP = 12  # a larger chart is reviewed less often, in proportion
SEARCHED_PER_STEP = 200  # states that the search for twins may cost, for each step
REPAIRS, STATES_PER_REPAIR = 2, 50  # repairs that any chart may need, and a larger one besides
DOUBTS = 2  # times that an exception is forgotten before it is believed
MEMORY = 0.97  # of the expected counts, from one review to the next


class Reviewer:
    def __init__(self) -> None:
        self.waited = 0
        self.unsearched = 0  # steps since the last search for twins
        self.searched_size = 0
        self.repairs = 0
        self.doubted: dict[tuple[int, int, int], int] = {}  # exceptions, by symbols and action
        self.hurry = 0  # steps for which reviews come sooner, after a surprise
        self.counts = np.zeros((2, 2))  # noisy and all observations; slipped and all moves

    def step(
        self,
        log: Log,
        draft: Charted,
        model: Model,
        surprised: bool,
        repair: bool,
        proven: bool,
        identities: Identities,
    ) -> np.ndarray | None:
        """Review if that is due. Returns each state's new number, if the chart was repaired.

        A chart is begun afresh when mending it place by place has not helped, unless it is `proven`
        by having been done, or has places with names.
        """
        self.waited += 1
        self.hurry = 3 * LEAST_GAP if surprised else max(0, self.hurry - 1)
        if self.waited < LEAST_GAP or (
            not self.hurry and self.waited < model.outlook.size // STATES_PER_STEP
        ):
            return None
        if draft.laws.priors.noise:
            self._reestimate(log, draft, model)
        self.waited = 0
        draft.refit(log, recount=not model.done)  # or, in time, a run of slips would fell a law
        draft.all_stale = True
        if draft.chart.totals["seams"][0]:
            draft.reanchor(log)
        return self._repair(log, draft, model, proven, identities) if repair else None

    def _repair(
        self, log: Log, draft: Charted, model: Model, proven: bool, identities: Identities
    ) -> np.ndarray | None:
        chart, priors = draft.chart, draft.laws.priors
        expendable = draft.laws.complete and not (proven or identities.names)
        if chart.totals["seams"][0] and (number := draft.merge_doubles(log)) is not None:
            return number
        if priors.slip and (number := draft.mend_run(log)) is not None:
            return number
        if proven or not priors.noise:
            move_forks_back(chart, log.actions, draft.committed)
        upset = chart.totals["upsets"][0] > 0
        if upset and not (proven or priors.noise) and (number := draft.split(log)) is not None:
            return number
        if draft.laws.complete and not proven and (priors.noise or upset):
            self._doubt_exceptions(draft, model)
        # Where walls cannot be seen, one mistake shifts all that comes after it.
        faults = self.repairs + (chart.totals["upsets"][0] if priors.bump else 0)
        trouble = bool(troubled(chart, priors).any())
        if trouble or (priors.bump and self.hurry):
            if expendable and faults >= REPAIRS + chart.size // STATES_PER_REPAIR:
                self.repairs = 0
                return draft.begin_afresh(log)
            self.repairs += trouble
            return draft.relearn_trouble(log) if trouble else None
        if not proven and model.known and not model.open_ends[:SETTLED].any():
            return drop_leftovers(log, draft, model, identities)
        return None

    def _doubt_exceptions(self, draft: Charted, model: Model) -> None:
        """An exception is believed once it has been learned several times over."""
        cells, found = draft.chart.cells, exceptions(draft.chart, draft.laws.priors)
        if found.any():
            found[: model.outlook.size] &= model.reachable()[: len(found), None]
        kinds = set()
        for state, action in np.argwhere(found).tolist():
            target = draft.chart.links["target"][state, action]
            kind = int(cells["symbol"][state]), action, int(cells["symbol"][target])
            if self.doubted.get(kind, 0) < DOUBTS:
                cells["trouble"][state] = TROUBLED
                kinds.add(kind)
        self.doubted |= {kind: self.doubted.get(kind, 0) + 1 for kind in kinds}

    def twins_due(self, draft: Draft, model: Model) -> bool:
        """A place can only have been charted twice if the chart has grown."""
        self.unsearched += 1
        size = model.outlook.size
        if self.unsearched < max(3, size // SEARCHED_PER_STEP) or size == self.searched_size:
            return False
        self.unsearched, self.searched_size = 0, size
        return draft.laws.priors.charted

    def _reestimate(self, log: Log, draft: Charted, model: Model) -> None:
        """Incremental Baum-Welch for noise and slip, on the steps since the last review."""
        actions, symbols = (column[:-1] for column in log.latest(min(self.waited, 256) + 1))
        hmm, priors = model.hmm(), draft.laws.priors
        counts = expected_counts(hmm, actions, log.alphabet[symbols], prune=1e-4)
        moves = hmm.targets[..., 0] != np.arange(len(hmm.targets))[:, None]
        slips = counts.slips[moves].sum()
        seen = [
            [counts.noisy.sum(), len(symbols)],
            [slips, slips + counts.transitions[moves].sum()],
        ]
        self.counts = MEMORY * self.counts + seen
        events, chances = self.counts.T
        noise, slip = (events + 100 * np.array([priors.noise, priors.slip])) / (chances + 100)
        draft.laws.set_levels(noise, slip)
