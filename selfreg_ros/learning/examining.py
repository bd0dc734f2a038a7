"""What has to happen before the agent may say that it is done."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import kernel
from selfreg_ros.learning.audit import audit
from selfreg_ros.learning.draft import Draft
from selfreg_ros.learning.folded import Folded
from selfreg_ros.learning.log import Log
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE
from selfreg_ros.model.model import Model
from selfreg_ros.model.rows import SETTLED

CHARTED_TESTS = 2  # random steps for each step of test depth, where laws hold
LEAST_TESTS = 12  # the same where none do
TESTS_PER_TRANSITION = 5
RUN_BUDGET = 40  # runs, beyond which each action gets one rather than one for each symbol


class Examiner:
    def __init__(self, test_depth: int) -> None:
        self.test_depth = test_depth
        self.done = False
        self.tested = 0  # steps without an open end, since the last surprise
        self.idle = 0  # the same, in a row
        self.last_surprise = 0
        self.audited = False
        self.planned = False
        self.runs_due: dict[int, list[int]] = {}  # state: actions
        self.runs_done: set[tuple[int, ...]] = set()  # symbol and action
        self.run: list[int] = []  # symbol, action, steps left

    def doubt(self, log: Log) -> None:
        """Something has happened that the model did not foresee."""
        self.done, self.tested, self.last_surprise, self.run = False, 0, log.length, []
        self.restart()

    def restart(self) -> None:
        """The states have new numbers, or new company."""
        self.audited, self.planned, self.runs_due = False, False, {}

    def step(self, log: Log, draft: Draft, model: Model) -> None:
        """Move the examination on. `model` is as it was before the log's latest step."""
        if self.done:
            return
        self._follow_run(log)
        if model.open_ends[:SETTLED].any() or model.row == NO_STATE or self.run:
            self.idle = 0
            return
        self.idle, self.tested = self.idle + 1, self.tested + 1
        if not self.planned or self.runs_due:
            # Runs are long, and random words find a young model's faults sooner.
            transitions = model.outlook.n_states * model.n_actions
            if draft.laws.priors.charted or self.tested > (TESTS_PER_TRANSITION - 1) * transitions:
                self.plan_runs(draft, model)
        elif not self.audited:
            if self.idle >= len(draft.path) and draft.chart.size == model.outlook.size:
                self._audit(log, draft, model)
        elif self.tested >= self._tests_needed(draft, model) and model.known:
            self.done = not (isinstance(draft, Folded) and (draft.news or draft.structureless))

    def question(self, draft: Draft, row: int) -> int:
        """The next action of a long run, or NO_ACTION."""
        if not self.run and row in self.runs_due:
            action = self.runs_due[row].pop()
            self.run = [int(draft.chart.cells["symbol"][row]), action, self.test_depth + 1]
            if not self.runs_due[row]:
                del self.runs_due[row]
        return self.run[1] if self.run else NO_ACTION

    def _follow_run(self, log: Log) -> None:
        if self.run:
            action = log.actions[log.length - 1]
            self.run[2] -= 1
            if action == NO_ACTION or self.run[2] == 0:  # an episode's end cuts every run short
                self.runs_done.add(tuple(self.run[:2]))
            if action != self.run[1] or self.run[2] == 0:
                self.run, self.planned = [], self.planned and action == self.run[1]

    def plan_runs(self, draft: Draft, model: Model) -> None:
        """One run wherever the model says that repeating an action never changes the symbol."""
        chart, priors = draft.chart, draft.laws.priors
        size = min(chart.size, model.outlook.size)
        if size < model.outlook.size:
            return
        symbols, successors = chart.cells["symbol"][:size], model.targets[:size, :, 0].copy()
        endless = _endless(symbols.copy(), successors) & model.reachable()[:, None]
        per_action = endless.all(0) & priors.charted
        for action, undoer in enumerate(priors.actions["undoer"].tolist()):
            if undoer != NO_ACTION:  # had the action led anywhere, its undoer would have led back
                proved = (successors[:, undoer] != np.arange(size)) & endless[:, action]
                endless[np.isin(symbols, symbols[proved]), action] = False
        rows, actions = np.nonzero(endless)
        order = np.argsort(np.abs(rows - model.row), kind="stable")
        rows, actions = rows[order], actions[order]
        kinds = np.unique(symbols[rows] * model.n_actions + actions, return_index=True)[1]
        per_action |= len(kinds) > RUN_BUDGET
        ran = {action for _, action in self.runs_done}
        self.planned, self.runs_due = True, {}
        for row, action in zip(
            rows[np.sort(kinds)].tolist(), actions[np.sort(kinds)].tolist(), strict=True
        ):
            if (symbols[row], action) not in self.runs_done and not (
                per_action[action] and action in ran
            ):
                ran.add(action)
                self.runs_due.setdefault(row, []).append(action)
                chart.links["wanted"][row, action] = 1
                draft.stale.append(row)

    def _audit(self, log: Log, draft: Draft, model: Model) -> None:
        chart, size = draft.chart, model.outlook.size
        successors = np.where(model.reachable()[:, None], model.targets[:size, :, 0], NO_STATE)
        finished = audit(
            chart, successors.astype(np.int32), log.steps, draft.full_trail(log.length)
        )
        doubted = np.flatnonzero(
            ((chart.links["lookalike"][:size] >= 0) & (successors >= 0)).any(1)
        )
        draft.stale += doubted.tolist()
        self.audited = finished and not len(doubted)

    def _tests_needed(self, draft: Draft, model: Model) -> int:
        if draft.laws.priors.charted:
            return CHARTED_TESTS * self.test_depth
        # A world that took long to stop surprising probably hides more.
        transitions = model.outlook.n_states * model.n_actions
        hardest = min(self.last_surprise, 8 * TESTS_PER_TRANSITION * transitions)
        return max(LEAST_TESTS * self.test_depth, TESTS_PER_TRANSITION * transitions, hardest)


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
