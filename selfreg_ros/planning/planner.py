"""Explore when known, identify when unknown (section 2.3.3), and go where the user asks."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from selfreg_ros.config import AgentConfig
from selfreg_ros.model.hmm import NO_STATE
from selfreg_ros.model.messages import Update
from selfreg_ros.model.model import Model
from selfreg_ros.model.rows import CONFIRM, SETTLED
from selfreg_ros.model.separation import separating_word
from selfreg_ros.planning.arrival import ARRIVED, enough_belief, way_in
from selfreg_ros.planning.goals import GoalState, GoalStatus
from selfreg_ros.planning.identification import identify
from selfreg_ros.planning.rut import Rut
from selfreg_ros.planning.search import Route, Search

Strategy = Callable[[Model, np.random.Generator], int]

PATIENCE = 24  # steps of identification after which random actions break any cycle


class Planner:
    _when_known: Strategy | None = None
    _when_unknown: Strategy | None = None

    def __init__(
        self,
        n_actions: int,
        seed: int = 0,
        config: AgentConfig | None = None,
        *,
        model: Model | None = None,
    ) -> None:
        self.model = model or Model(n_actions)
        self.config = config or AgentConfig()
        self.rng = np.random.default_rng(seed)
        self.goal = GoalStatus()
        self.route: Route = []
        self.word: list[int] = []  # actions promised to a test, the first one last
        self.leaving = False  # the action last chosen is taking the agent away
        self.lost_for = 0
        self.doubts = 0  # times at the goal without being sure
        self.run_up = NO_STATE  # the id of a state from which to enter the goal again
        self.rut = Rut(2 * self.config.test_depth)
        self.home = NO_STATE  # the id of the state at which a finished agent rests

    @cached_property
    def _search(self) -> Search:
        return Search()

    def plug_in(self, when_known: Strategy | None, when_unknown: Strategy | None) -> None:
        """Replace exploration, identification or both. A file does not keep them."""
        self._when_known, self._when_unknown = when_known, when_unknown

    def apply(self, update: Update) -> None:
        self.model.apply(update)
        self.leaving = False
        if update.whole or not self._route_holds():
            self.route = []
        if len(update.question):
            self.word = update.question[::-1].tolist()
        if self.goal.state == "active":
            self._follow_goal()

    def choose(self) -> int:
        model, action = self.model, self._choose()
        self.leaving = model.row == NO_STATE or bool(
            model.targets[model.row, action, 0] != model.row
        )
        return action

    def _choose(self) -> int:
        model = self.model
        self.lost_for = 0 if model.known else self.lost_for + 1
        if self.goal.state == "active":
            self.goal = self.goal._replace(steps_taken=self.goal.steps_taken + 1)
            if self.route and self.goal.steps_left > 0:
                self.word = []
                return self.route.pop()[1]
        if not model.known and self._when_unknown:
            return self._when_unknown(model, self.rng)
        if model.known and self._when_known:
            return self._when_known(model, self.rng)
        if self.rut.holds(model):
            return self._any_action()
        if self.word:
            return self.word.pop()
        if not model.known:
            stuck = self.lost_for > PATIENCE and self.rng.random() < 0.5
            return self._any_action() if stuck else identify(model, self.rng)
        if self.goal.state == "active" and self.goal.steps_left == 0:
            return identify(model, self.rng)
        if self.resting:
            return self._stay()
        self.home = NO_STATE
        return self._explore()

    @property
    def resting(self) -> bool:
        """Whether there is no reason to move."""
        model = self.model
        idle = self.goal.state != "active" and not self.config.patrol
        return model.done and model.known and idle

    def go_to(self, state_id: int) -> GoalStatus:
        self.goal, self.route = GoalStatus("active", state_id), []
        self.doubts, self.run_up = 0, NO_STATE
        self._follow_goal()
        return self.goal

    def cancel_goal(self) -> None:
        if self.goal.state == "active":
            self.goal, self.route = self.goal._replace(state="cancelled"), []
            self.home = NO_STATE

    def plan(self) -> list[int]:
        """The ids of the states that the agent means to pass."""
        rows = [row for row, _ in reversed(self.route)]
        if self.route:
            rows.append(self.model.targets[(*self.route[0], 0)])
        return [self.model.id_of(row) for row in rows if row != NO_STATE]

    def _route_holds(self) -> bool:
        if not (self.route and self.model.known and self.route[-1][0] == self.model.row):
            return False
        return self.route[0][0] < self.model.outlook.size

    def _follow_goal(self) -> None:
        model, goal = self.model, self.goal
        target = model.row_of(goal.target)
        if target == NO_STATE:
            self.goal = goal._replace(state="unknown", steps_left=-1)
            return
        if model.id_of(model.row) == self.run_up:
            self.run_up = NO_STATE
        if not model.known or (self.leaving and model.row == target):
            self.goal = goal._replace(steps_left=-1)
        elif model.row == target and self.run_up == NO_STATE:
            self._arrive(target)
        else:
            self._head_for(target)

    def _arrive(self, target: int) -> None:
        """Report the goal as reached or, in doubt, set out to enter it by the surest way."""
        model, belief = self.model, float(self.model.belief.weights[0])
        doubtful = belief < ARRIVED and model.outlook.slip > 0.0
        run_up, blind = way_in(model, target) if doubtful else (NO_STATE, 0)
        self.route, self.home = [], self.goal.target
        if belief >= enough_belief(model.outlook.slip, blind, self.doubts):
            self.goal = self.goal._replace(state="reached", steps_left=0, certainty=belief)
            return
        self.doubts, self.run_up = self.doubts + 1, model.id_of(run_up)
        self.goal = self.goal._replace(steps_left=0)
        if run_up != NO_STATE:
            self._head_for(target)

    def _head_for(self, target: int) -> None:
        model = self.model
        run_up = NO_STATE if self.run_up == NO_STATE else model.row_of(self.run_up)
        end = target if run_up == NO_STATE else run_up
        if not self.route or end not in model.targets[tuple(self.route[0])]:
            self.route = self._search.to_state(model, end)
        if self.run_up != NO_STATE and (run_up == NO_STATE or not self.route):
            self.run_up = NO_STATE  # it is gone, or out of reach
            return
        # Without a route, an open end may still lead there.
        hope = self.route or self._open_end(CONFIRM) or model.provisional
        state: GoalState = "active" if hope else "unreachable"
        self.goal = self.goal._replace(state=state, steps_left=len(self.route) or -1)

    def _open_end(self, need: int) -> bool:
        route = self._search.to_open_end(self.model)
        return bool(route) and self.model.edges[tuple(route[0])]["need"] <= need

    def _explore(self) -> int:
        model = self.model
        if not self.route or (
            model.edges[tuple(self.route[0])]["need"] == SETTLED and model.open_ends[:SETTLED].any()
        ):
            self.route = self._search.to_open_end(model)
        # On a chart, long routes test more than a random walk does.
        if not self.route and (model.done or (model.outlook.charted and self.rng.random() < 0.5)):
            self.route = self._patrol()
        if not self.route:
            return self._test_action()
        row, action = self.route.pop()
        if self.goal.state == "active":
            self.route = []  # it does not lead to the goal
        if not self.route:
            target, *_, lookalike = model.edges[row, action].item()
            if lookalike != NO_STATE and not (target == row and self._more_stays(row, action)):
                word = separating_word(model.symbols, model.targets, target, lookalike)
                self.word = word[::-1].tolist()
        return action

    def _more_stays(self, row: int, action: int) -> bool:
        """One word can follow up every action that seems to do nothing here."""
        edges = np.delete(self.model.edges[row], action)
        return bool(((edges["target"] == row) & (edges["lookalike"] != NO_STATE)).any())

    def _patrol(self) -> Route:
        """To the least tried transition, so that every one is watched in turn."""
        model = self.model
        tries = model.edges["tries"][: model.outlook.size]
        tries = np.where(model.reachable()[:, None], tries, np.iinfo(tries.dtype).max)
        row, action = divmod(
            int(self.rng.choice(np.flatnonzero(tries == tries.min()))), tries.shape[1]
        )
        return [[row, action], *(self._search.to_state(model, row) if row != model.row else [])]

    def _test_action(self) -> int:
        """A letter of a random test word, drawn so that rarely tried transitions come up."""
        odds = 1.0 / (1.0 + self.model.edges["tries"][self.model.row]) ** 2
        return int(np.searchsorted(odds.cumsum(), self.rng.random() * odds.sum()))

    def _any_action(self) -> int:
        return int(self.rng.integers(self.model.n_actions))

    def _stay(self) -> int:
        """An action without effect or, failing that, the shortest way round to here."""
        model = self.model
        if self.home != model.id_of(model.row) and model.row_of(self.home) == NO_STATE:
            self.home = model.id_of(model.row)
        home = model.row if self.home == model.id_of(model.row) else model.row_of(self.home)
        route = self._search.to_state(model, home)
        return route[-1][1] if route else self._any_action()
