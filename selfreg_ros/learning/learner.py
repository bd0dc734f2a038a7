"""The one writer of the model: a local update at every step, and global ones when they are due."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np

from selfreg_ros.config import AgentConfig
from selfreg_ros.errors import InputError
from selfreg_ros.learning.charted import Charted
from selfreg_ros.learning.describing import describe_laws, lay_out
from selfreg_ros.learning.draft import Draft
from selfreg_ros.learning.examining import Examiner
from selfreg_ros.learning.folded import Folded
from selfreg_ros.learning.identity import Identities
from selfreg_ros.learning.log import Log
from selfreg_ros.learning.probing import Prober
from selfreg_ros.learning.publisher import Publisher
from selfreg_ros.learning.rethinking import Rethinker
from selfreg_ros.learning.reviewing import Reviewer
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE
from selfreg_ros.model.messages import NOWHERE, Estimate, Update, Verdict
from selfreg_ros.model.model import Model
from selfreg_ros.model.rows import SETTLED

MOST_ACTIONS = 1000
LONGEST_NAME = 200
NAME_CHECKS = 16  # steps between checks that each name is still at its place
INSIDE = 0.95  # belief in being inside the model, below which a finished agent looks around
ON_TRUST = 150  # steps for which inherited laws stand, until the log is long enough to judge them


class Learner:
    def __init__(self, n_actions: int, seed: int = 0, config: AgentConfig | None = None) -> None:
        """Learning draws no random numbers; it takes the seed for symmetry."""
        if not 1 <= n_actions <= MOST_ACTIONS:
            raise InputError(f"n_actions must be from 1 to {MOST_ACTIONS}, not {n_actions}")
        self.config = config or AgentConfig()
        self.model = Model(n_actions)
        self.log = Log(n_actions)
        self.draft: Draft = Folded(n_actions)
        self.identities = Identities()
        self.prober = Prober(n_actions)
        self.reviewer = Reviewer()
        self.rethinker = Rethinker(self.config)
        self.examiner = Examiner(self.config.test_depth)
        self.publisher = Publisher()
        self.notes: dict[str, Any] = {}

    def inherit_laws(self, other: Learner) -> None:
        """Before the first step: start from the laws of another world, but not from its places."""
        if other.model.n_actions != self.model.n_actions:
            raise InputError(
                f"the laws are for {other.model.n_actions} actions, not {self.model.n_actions}"
            )
        laws = other.draft.laws
        if laws.geometry and self.config.use_laws:
            self.log.inherit(other.log)
            self.draft = Charted(copy.deepcopy(laws), self.log, self.config)
            self.rethinker.last_try = ON_TRUST

    def configure(self, config: AgentConfig) -> None:
        """Go on with other settings."""
        if config.test_depth > self.config.test_depth:
            self.examiner = Examiner(config.test_depth)
        self.config = self.rethinker.config = config
        self.examiner.test_depth = config.test_depth

    @property
    def version(self) -> int:
        return self.model.version

    @property
    def names(self) -> dict[str, int]:
        return {name: entry[0] for name, entry in self.identities.names.items()}

    def learn(self, action: int, symbol: int, estimate: Estimate) -> Update:
        """Take in the symbol seen after `action`, which is NO_ACTION when an episode starts."""
        log, model = self.log, self.model
        if log.length >= self.config.log_limit:
            self._shorten_log()
        log.append(action, symbol, routine=self.examiner.done)
        surprised = self.draft.absorb(log, estimate, model)
        if surprised:
            log.note_surprise()
        self.examiner.step(log, self.draft, model, surprised)
        idle = not model.open_ends[:SETTLED].any()
        better = self.rethinker.step(log, self.draft, surprised, idle, self.examiner.was_done)
        if self.rethinker.suspect:
            self.prober.suspect(self.rethinker.suspect, self.config.test_depth)
        if self.rethinker.acquitted or self.examiner.was_done:  # its walls have been tested
            self.prober.acquit()
        self.rethinker.suspect, self.rethinker.acquitted = None, False
        if better:
            self._adopt(better)
        elif isinstance(self.draft, Charted):
            self._review(self.draft, surprised)
        return self._publish(estimate)

    def conclude(self) -> Update:
        """Finish every global update now, as for a recorded log."""
        better = self.rethinker.conclude(self.log, self.draft)
        if better is not self.draft:
            self._adopt(better)
        return self._publish(Estimate(self.model.known, False, self.model.belief))

    def snapshot(self) -> Update:
        """An update that brings any copy of the model up to date."""
        return self.publisher.snapshot(self.model)

    def name_state(self, name: str) -> int:
        """Name the current state, and return its id."""
        name, model = name.strip(), self.model
        if not 0 < len(name) <= LONGEST_NAME:
            raise InputError(f"a name needs 1 to {LONGEST_NAME} characters")
        if model.row == NO_STATE or model.belief.weights[0] < 0.5:
            raise InputError(f"cannot name this place {name!r}: the agent is not sure where it is")
        self.identities.names[name] = [model.id_of(model.row), self.log.length - 1]
        return model.id_of(model.row)

    def experience(self) -> tuple[np.ndarray, np.ndarray]:
        """The kept log: each step's action (NO_ACTION at an episode's start) and next symbol."""
        actions, symbols = self.log.steps
        return actions.copy(), self.log.alphabet[symbols].astype(np.uint32).astype(np.int64)

    def laws(self) -> list[str]:
        return describe_laws(self.log, self.draft.laws)

    def layout(self) -> np.ndarray | None:
        """(states, 2) places for the rows of `model.graph()`, if the laws give any."""
        return lay_out(self.draft, self.log, self.model)

    def _review(self, draft: Charted, surprised: bool) -> None:
        log, repair, proven = self.log, self.config.repair, self.examiner.was_done
        number = self.reviewer.step(
            log, draft, self.model, surprised, repair, proven, self.identities
        )
        self._renumber(number)
        if number is not None and draft.chart.size == 1:
            self.rethinker.postpone(log)  # a rebuild from the log would bring the mistakes back

    def _adopt(self, draft: Draft) -> None:
        length = self.log.length
        before, after = (each.full_trail(length).states for each in (self.draft, draft))
        size = max(draft.chart.size, int(after.max()) + 1)
        self.identities.match(before, after, self.model.outlook.size, size)
        if size != self.model.outlook.size:
            self.examiner.doubt(self.log)
        self.examiner.restart()
        self.draft, self.publisher.whole = draft, True

    def _renumber(self, number: np.ndarray | None) -> None:
        if number is not None:
            self.identities.carry_over(number, int(number.max()) + 1)
            self.examiner.doubt(self.log)
            self.examiner.restart()
            self.publisher.whole = True

    def _shorten_log(self) -> None:
        length = self.log.length
        times = self.log.halve()
        self.draft.keep_steps(times, length)
        self.identities.keep_steps(times)
        self.rethinker.abandon(self.log)
        self.examiner.trials.abandon()

    def _publish(self, estimate: Estimate) -> Update:
        log, draft, model = self.log, self.draft, self.model
        searching = self.config.repair and self.reviewer.twins_due(draft, model)
        twins = self.publisher.render(log, draft, model, self.identities, searching)
        if twins and isinstance(draft, Charted):
            self._renumber(draft.merge(log, *twins))
            self.publisher.render(log, draft, model, self.identities, search=False)
        if self.examiner.planned and self.publisher.size > model.outlook.size:
            self.examiner.notice_growth(log, draft)
        if self.publisher.whole:
            estimate = Estimate(False, False, NOWHERE)
        belief, known, question = draft.whereabouts(log, estimate)
        # At rest, the agent would never learn that it has been put down somewhere new.
        known = known and not (self.examiner.done and belief.weights.sum() < INSIDE)
        asked = self.examiner.trials.question(log, belief.rows[0] if known else NO_STATE)
        if asked == NO_ACTION and self.config.use_laws and self.config.probe:
            asked = self.prober.question(log, draft.laws)
        if asked == NO_ACTION and known and model.done and isinstance(draft, Charted):
            asked = draft.second_look(model)  # or a door could go unnoticed for several rounds
        if asked != NO_ACTION:
            question = np.array([asked], np.int32)
        update = self.publisher.publish(
            log, draft, model, self._verdict(), belief, known, question, self.identities
        )
        if self.identities.names and (update.whole or log.length % NAME_CHECKS == 0):
            turn = None if self.examiner.done else log.length // NAME_CHECKS
            self.identities.find_names(log, draft.full_trail(log.length).states, model, turn)
        return update

    def _verdict(self) -> Verdict:
        if self.examiner.done:
            return Verdict.TRAPPED if self.publisher.stranded else Verdict.DONE
        structureless = isinstance(self.draft, Folded) and self.draft.structureless
        return Verdict.NO_STRUCTURE if structureless else Verdict.LEARNING
