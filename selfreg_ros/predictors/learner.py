"""Ohigashi's learner: predict the reward, then act toward it (the paper's figure 2)."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from selfreg_ros.errors import InputError
from selfreg_ros.predictors.actor_critic import ActorCritic
from selfreg_ros.predictors.adapter import Adapter, Row
from selfreg_ros.predictors.network import Network, Regressor
from selfreg_ros.predictors.storage import load_banks, save_banks
from selfreg_ros.predictors.task_model import Forecast, Goal, TaskModel


class PredictiveLearner:
    """Learns any task that an `Adapter` can present, and keeps its predictors for the next."""

    def __init__(
        self, adapter: Adapter, *, seed: int = 0, make_regressor: Callable[[], Regressor] = Network
    ) -> None:
        self.adapter = adapter
        self.model = TaskModel(adapter, make_regressor)
        self._chance = random.Random(f"actor {seed}").random
        self.new_task()

    def new_task(self) -> None:
        """Start afresh with the values, as the paper does. The predictors stay."""
        self.table = ActorCritic(self.adapter.n_positions, self.adapter.n_actions)
        self.new_episode()

    def new_episode(self) -> None:
        """The next observation does not follow from the last."""
        self.goal: Goal | None = None  # what the last action was chosen for
        self._forecast = Forecast([], [])
        self._now = 0  # the forecast's frame that has come true
        self._made_for: tuple[Any, int] | None = None
        self._last: tuple[int, int, int] | None = None  # position, aim and action

    def step(self, observation: Sequence[int], reward: int = 0) -> int:
        """Take an observation and the reward that came with it, and choose the next action."""
        position, setting, objects = self.adapter.split(observation)
        if not 0 <= position < self.adapter.n_positions:
            raise InputError(f"position {position} is outside 0 to {self.adapter.n_positions - 1}")
        if reward % 1:
            raise InputError(f"rewards must be whole numbers, not {reward}; scale them up")
        if self._last is not None:
            self._learn(*self._last, position, objects, int(reward))
        self._look_ahead(setting, objects)
        self.goal, action = self._choose(position, objects)
        aim = self._attended(position, objects) if self.goal is None else self.goal.position
        self._last = position, aim, action
        return action

    def predicted_path(self) -> list[tuple[Row, ...]]:
        """The objects now and at each step ahead. Those that have ended are left out."""
        return [frame.objects for frame in self._forecast.frames[self._now :]]

    def laws(self) -> list[str]:
        """One line for each pair: what it reads, and how often it has been right."""
        return [
            f"{kind} {pair.number}: predicts from {bank.names_of(pair.predictor)},"
            f" selected by {bank.names_of(pair.selector)}, right {pair.wins} times"
            for kind, bank in self.model.banks.items()
            for pair in bank.pairs
        ]

    def save(self, path: str | Path) -> None:
        """Store the predictors. The table is not stored: rehearsal rebuilds it at once."""
        save_banks(path, self.model.banks)

    def load(self, path: str | Path) -> None:
        """Replace the predictors by stored ones, whose variables must be the adapter's."""
        load_banks(path, self.model.banks)
        self.new_episode()

    def _learn(
        self, before: int, aim: int, action: int, now: int, objects: tuple[Row, ...], reward: int
    ) -> None:
        self.model.learn(self._forecast.frames[self._now], before, action, now, objects, reward)
        if self.goal is None:
            self.table.learn(before, aim, action, float(reward), now, self._attended(now, objects))
        else:
            self.table.learn(before, aim, action, self.goal.rewards[now], now, aim)

    def _look_ahead(self, setting: Any, objects: tuple[Row, ...]) -> None:
        """Keep the forecast while it comes true. Otherwise make a new one and rehearse it."""
        self._now += 1
        frames, goals = self._forecast.frames, self._forecast.goals
        made_for = setting, self.model.version
        if (
            self._now < len(frames)
            and frames[self._now].objects == objects
            and made_for == self._made_for
            and (goals or self._forecast.complete)
        ):
            while goals and goals[0][0] < self._now:
                del goals[0]
            return
        self._forecast, self._now = self.model.forecast(setting, objects), 0
        self._made_for = made_for
        for _, goal in self._forecast.goals[:2]:
            self.table.rehearse(goal.position, self.model.moves, goal.rewards)

    def _choose(self, position: int, objects: tuple[Row, ...]) -> tuple[Goal | None, int]:
        """Head for the first goal within reach, or for the one after while there is time."""
        goals, chance = self._forecast.goals, self._chance()
        if not goals:
            return None, self.table.choose(position, self._attended(position, objects), chance)
        moves = self.model.moves[position].tolist()
        for index, (due, goal) in enumerate(goals):
            needed, time_left = goal.steps_needed, due - self._now
            if needed[position] > time_left + 1:
                continue
            for _, aim in reversed(goals[index : index + 2]):
                action = self.table.choose(position, aim.position, chance)
                if needed[moves[action]] <= time_left:
                    return aim, action
            # The table cannot tell the positions in a division apart, and would lose the goal.
            return goal, moves.index(min(moves, key=needed.__getitem__))
        return goal, self.table.choose(position, goal.position, chance)

    def _attended(self, position: int, objects: tuple[Row, ...]) -> int:
        """The place on the track of the object that the adapter attends to."""
        if not objects:
            return position
        place = objects[self.adapter.attend(objects)][0]
        return min(max(place, 0), self.adapter.n_positions - 1)
