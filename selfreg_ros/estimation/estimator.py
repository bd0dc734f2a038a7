"""State estimation over a variable window (section 2.1 and appendix A)."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from selfreg_ros.config import AgentConfig
from selfreg_ros.estimation.metacognition import entropy, judge
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE
from selfreg_ros.model.messages import NOWHERE, Belief, Estimate, Update, Verdict
from selfreg_ros.model.model import Model
from selfreg_ros.model.rows import as_int32
from selfreg_ros.model.tracking import Tracker
from selfreg_ros.model.viterbi import viterbi

LONGEST_WINDOW = 16  # steps looked at again after a surprise

_SUMMARIES = {
    Verdict.LEARNING: "learning",
    Verdict.DONE: "done: nothing is left to learn or to check",
    Verdict.TRAPPED: "done with this part of the world; I know of no way back to the rest",
    Verdict.NO_STRUCTURE: "I find no structure in what I see",
}


class Status(NamedTuple):
    known: bool
    entropy: float  # bits
    state: int  # the likeliest state's id, or -1
    n_states: int
    done: bool
    summary: str


class Estimator:
    def __init__(
        self,
        n_actions: int,
        seed: int = 0,
        config: AgentConfig | None = None,
        *,
        model: Model | None = None,
    ) -> None:
        """Estimation has no settings and draws no random numbers; it takes both for symmetry."""
        self.model = model or Model(n_actions)
        self.window: list[list[int]] = []  # the latest actions and symbols

    @cached_property
    def _tracker(self) -> Tracker:
        return Tracker()

    def estimate(self, action: int, symbol: int) -> Estimate:
        """Read the symbol seen after `action`, which is NO_ACTION when an episode starts."""
        step = [action, as_int32(symbol)]
        self.window = [*self.window[1 - LONGEST_WINDOW :], step]
        actions, symbols = np.array(step, np.int32).reshape(2, 1)
        belief, surprised = self._tracker.follow(self.model, self.model.belief, actions, symbols)
        if surprised:
            belief = self._recognise()
        return Estimate(judge(belief, surprised), surprised, belief)

    def apply(self, update: Update) -> None:
        self.model.apply(update)

    @property
    def status(self) -> Status:
        model = self.model
        return Status(
            model.known,
            entropy(model.belief.weights),
            model.id_of(model.row),
            model.outlook.n_states,
            model.done,
            _SUMMARIES[Verdict(model.outlook.verdict)],
        )

    def belief(self) -> dict[int, float]:
        """The probability of each state id; what is missing from 1 is "somewhere new"."""
        rows, weights = self.model.belief
        return dict(zip(self.model.states["id"][rows].tolist(), weights.tolist(), strict=True))

    def _recognise(self) -> Belief:
        """Filter afresh over the longest recent window that the model explains without a break."""
        actions, symbols = np.array(self.window, np.int32).T.copy()
        path, _ = viterbi(self.model.hmm(), actions, symbols)
        start = len(path) - 1
        while start > 0 and self._follows(path[start - 1], actions[start], path[start]):
            start -= 1
        actions[start] = NO_ACTION
        return self._tracker.follow(self.model, NOWHERE, actions[start:], symbols[start:])[0]

    def _follows(self, source: int, action: int, target: int) -> bool:
        if NO_STATE in (source, target) or action == NO_ACTION:
            return False
        slipped = source == target and self.model.outlook.slip > 0
        return slipped or target in self.model.targets[source, action]
