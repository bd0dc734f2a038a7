"""Hoshino's loop (section 3.6): estimate, learn, plan, act."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from selfreg_ros.config import AgentConfig
from selfreg_ros.errors import InputError
from selfreg_ros.estimation.estimator import Estimator, Status
from selfreg_ros.learning.learner import Learner
from selfreg_ros.model.graph import Graph
from selfreg_ros.model.hmm import NO_ACTION
from selfreg_ros.planning.goals import GoalStatus
from selfreg_ros.planning.planner import Planner, Strategy
from selfreg_ros.warming import warm_up

Episode = tuple[Sequence[int] | np.ndarray, Sequence[int] | np.ndarray]  # symbols, then actions


class Agent:
    def __init__(
        self,
        n_actions: int,
        seed: int = 0,
        config: AgentConfig | None = None,
        *,
        when_known: Strategy | None = None,
        when_unknown: Strategy | None = None,
        laws_from: Agent | None = None,
    ) -> None:
        """The two strategies, if given, replace exploration and identification.

        `laws_from` is an agent that has learned another world with the same actions and symbols.
        """
        self._wire(Learner(operator.index(n_actions), seed, config), seed)
        self.planner.plug_in(when_known, when_unknown)
        if laws_from:
            self.learner.inherit_laws(laws_from.learner)

    @classmethod
    def around(cls, learner: Learner, seed: int = 0) -> Agent:
        """An agent that goes on with a learner's model, in a new episode."""
        agent = cls.__new__(cls)
        agent._wire(learner, seed)
        return agent

    def _wire(self, learner: Learner, seed: int) -> None:
        warm_up()
        model = learner.model
        self.learner = learner
        self.estimator = Estimator(model.n_actions, seed, learner.config, model=model)
        self.planner = Planner(model.n_actions, seed, learner.config, model=model)
        self.last_action = NO_ACTION

    def step(self, observation: int) -> int:
        """Take in what the last action led to, and return the next action."""
        self.observe(self.last_action, observation)
        self.last_action = self.planner.choose()
        return self.last_action

    def observe(self, action: int, observation: int) -> None:
        """Learn from an action that someone else chose; -1 starts an episode."""
        action, symbol = operator.index(action), operator.index(observation)
        if not 0 <= symbol < 1 << 32:
            raise InputError(f"an observation must be from 0 to 2**32 - 1, not {symbol}")
        if not NO_ACTION <= action < self.n_actions:
            raise InputError(f"there is no action {action}")
        estimate = self.estimator.estimate(action, symbol)
        update = self.learner.learn(action, symbol, estimate)
        self.estimator.apply(update)
        self.planner.apply(update)

    def new_episode(self) -> None:
        """The next observation may come from anywhere. The model is kept."""
        self.last_action = NO_ACTION

    @classmethod
    def fit(
        cls, n_actions: int, episodes: Iterable[Episode], config: AgentConfig | None = None
    ) -> Agent:
        """Learn from recordings, in each of which action k came between symbols k and k + 1."""
        agent = cls(n_actions, config=config)
        for symbols, actions in episodes:
            if len(symbols) != len(actions) + 1:
                raise InputError("an episode needs one more symbol than actions")
            for action, symbol in zip([NO_ACTION, *actions], symbols, strict=True):
                agent.observe(action, symbol)
        if agent.learner.log.length:
            agent.planner.apply(agent.learner.conclude())
        return agent

    @property
    def n_actions(self) -> int:
        return self.learner.model.n_actions

    @property
    def notes(self) -> dict[str, Any]:
        """The user's own data, in JSON's terms. It is saved with the agent."""
        return self.learner.notes

    @notes.setter
    def notes(self, notes: dict[str, Any]) -> None:
        self.learner.notes = notes

    @property
    def done(self) -> bool:
        """Nothing is left to learn or to check. A surprise withdraws it."""
        return self.learner.model.done

    @property
    def status(self) -> Status:
        return self.estimator.status

    def graph(self, *, unreachable: bool = False) -> Graph:
        """The best model now: the part that can be reached or, with `unreachable`, all of it."""
        return self.learner.model.graph(unreachable=unreachable)

    def belief(self) -> dict[int, float]:
        return self.estimator.belief()

    def plan(self) -> list[int]:
        return self.planner.plan()

    def laws(self) -> list[str]:
        return self.learner.laws()

    def layout(self) -> np.ndarray | None:
        return self.learner.layout()

    def experience(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """The kept log, as the episodes that `fit` takes."""
        actions, symbols = self.learner.experience()
        starts = np.flatnonzero(actions == NO_ACTION)
        parts = zip(np.split(symbols, starts)[1:], np.split(actions, starts)[1:], strict=True)
        return [(seen, taken[1:]) for seen, taken in parts]

    @property
    def names(self) -> dict[str, int]:
        return self.learner.names

    def name_state(self, name: str) -> int:
        """Name the state of the latest observation, and return its id."""
        return self.learner.name_state(name)

    @property
    def goal(self) -> GoalStatus:
        return self.planner.goal

    def go_to(self, place: str | int) -> GoalStatus:
        """Head for a name or a state id. Keep calling `step`, and watch `goal`."""
        state_id = self.names.get(place.strip(), -1) if isinstance(place, str) else place
        return self.planner.go_to(operator.index(state_id))

    def cancel_goal(self) -> None:
        self.planner.cancel_goal()

    def save(self, path: str | Path) -> None:
        from selfreg_ros.storage import save_agent

        save_agent(self, path)

    @classmethod
    def load(cls, path: str | Path, *, n_actions: int | None = None) -> Agent:
        from selfreg_ros.storage import load_agent

        warm_up()
        return load_agent(path, n_actions=n_actions)
