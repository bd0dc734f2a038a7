"""The routine global update of a chart (section 2.4.1), at a cost that stays constant a step."""

from __future__ import annotations

import numpy as np

from selfreg_ros.learning.charted import Charted
from selfreg_ros.learning.draft import Draft
from selfreg_ros.learning.log import Log
from selfreg_ros.model.baum_welch import expected_counts
from selfreg_ros.model.model import Model

LEAST_GAP = 32  # steps between reviews
STATES_PER_STEP = 12  # a larger chart is reviewed less often, in proportion
SEARCHED_PER_STEP = 200  # states that the search for twins may cost, for each step
REPAIRS, STATES_PER_REPAIR = 2, 50  # repairs that any chart may need, and a larger one besides
MEMORY = 0.97  # of the expected counts, from one review to the next


class Reviewer:
    def __init__(self) -> None:
        self.waited = 0
        self.unsearched = 0  # steps since the last search for twins
        self.searched_size = 0
        self.repairs = 0
        self.hurry = 0  # steps for which reviews come sooner, after a surprise
        self.counts = np.zeros((2, 2))  # noisy and all observations; slipped and all moves

    def step(
        self,
        log: Log,
        draft: Charted,
        model: Model,
        surprised: bool,
        repair: bool,
        expendable: bool,
    ) -> np.ndarray | None:
        """Review if that is due. Returns each state's new number, if some were dropped.

        An `expendable` chart is begun afresh when mending it place by place has not helped.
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
        draft.refit(log)
        draft.all_stale = True
        afresh = expendable and self.repairs >= REPAIRS + draft.chart.size // STATES_PER_REPAIR
        number = draft.relearn_trouble(log, afresh) if repair else None
        if number is not None:
            self.repairs = 0 if afresh else self.repairs + 1
        if number is None and draft.chart.totals["seams"][0]:
            draft.reanchor(log)
        return number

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
