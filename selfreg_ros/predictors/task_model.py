"""The task model: local predictors chained from the present to a reward (section 3.2)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import add, sub
from typing import Any, NamedTuple

import numpy as np

from selfreg_ros.errors import InputError
from selfreg_ros.predictors.adapter import Adapter, Row
from selfreg_ros.predictors.bank import MAX_CACHED, Bank, picker
from selfreg_ros.predictors.network import Regressor

HORIZON = 100  # steps imagined before giving up on a reward, as in the paper
MAX_POSITIONS = 1000  # each goal is weighed from every position


@dataclass(frozen=True)
class Goal:
    """Where the body should be when a reward is on offer."""

    position: int  # the middle of the stretch of track that earns most
    rewards: np.ndarray  # (n_positions,) 1 on that stretch and 0 elsewhere
    steps_needed: list[int]  # from each position to the stretch
    hopes: list[Row]  # the reward predictors' rows for its untried ends


class Frame(NamedTuple):
    objects: tuple[Row, ...]
    rows: Sequence[Row]  # the objects with their sensors


@dataclass(frozen=True)
class Forecast:
    frames: list[Frame]  # the present, then each imagined step
    goals: list[tuple[int, Goal]]  # each with the number of the frame whose action earns it

    @property
    def complete(self) -> bool:
        """False if the horizon cut it short."""
        return len(self.frames) < HORIZON


class TaskModel:
    """Three banks of predictors: the world's own change, the effect of an action, and reward."""

    def __init__(self, adapter: Adapter, make_regressor: Callable[[], Regressor]) -> None:
        if not 1 <= adapter.n_positions <= MAX_POSITIONS:
            raise InputError(f"n_positions must be 1 to {MAX_POSITIONS}, not {adapter.n_positions}")
        self.adapter = adapter
        sensed = (*adapter.variables, *adapter.sensors)
        names = {
            "world": sensed,
            "action": ("position", *adapter.body_sensors, "action"),
            "reward": (*sensed, "offset", "position"),
        }
        if unknown := set(adapter.inputs) - set(names):
            raise InputError(f"inputs are given for {sorted(unknown)}; the kinds are {list(names)}")
        n_outputs = {"world": len(adapter.variables), "action": 1, "reward": 1}
        self.banks = {
            kind: Bank(names[kind], n_outputs[kind], adapter.inputs.get(kind), make_regressor)
            for kind in names
        }
        self._world, self._action, self._reward = self.banks.values()
        self._action_rows = [
            [(position, *adapter.feel(position), action) for action in range(adapter.n_actions)]
            for position in range(adapter.n_positions)
        ]
        self._goal_version = -1
        self._refresh()

    @property
    def version(self) -> int:
        return self._world.version + self._action.version + self._reward.version

    def learn(
        self,
        frame: Frame,
        position: int,
        action: int,
        new_position: int,
        new_objects: tuple[Row, ...],
        reward: int,
    ) -> None:
        """Show one real step to all three banks."""
        self._action.learn(self._action_rows[position][action], (new_position - position,))
        ends = self.adapter.ends
        ending = []
        same_objects = len(new_objects) == len(frame.objects)
        for index, row in enumerate(frame.rows):
            if ends(row):
                ending.append(index)
            elif same_objects:
                self._world.learn(row, tuple(map(sub, new_objects[index], row)))
        if len(ending) > 1:
            return  # nothing says which of them earned the reward
        earner = ending[0] if ending else self.adapter.attend(frame.objects) if reward else -1
        for index, row in enumerate(frame.rows):
            earned = reward if index == earner else 0
            self._reward.learn((*row, row[0] - new_position, new_position), (earned,))

    def forecast(self, setting: Any, objects: tuple[Row, ...]) -> Forecast:
        """Imagine the objects onward, until all have ended or the horizon is reached."""
        self._refresh()
        sense, ends, predict = self.adapter.sense, self.adapter.ends, self._world.predict
        frames, goals = [], []
        for step in range(HORIZON):
            rows = sense(setting, objects)
            frames.append(Frame(objects, rows))
            following = []
            for row in rows:
                key = self._goal_key(row)
                goal = self._goals[key] if key in self._goals else self._find_goal(row)
                if goal is not None and any(map(self._reward.has_seen, goal.hopes)):
                    goal = self._find_goal(row)
                if goal is not None:
                    goals.append((step, goal))
                if not ends(row) and (change := predict(row)) is not None:
                    following.append(tuple(map(add, row, change)))
            if not following:
                break
            objects = tuple(following)
        return Forecast(frames, goals)

    def _refresh(self) -> None:
        """Bring `moves`, the predicted position after each action, and the goals up to date."""
        version = self._action.version + self._reward.version
        if version == self._goal_version and len(self._goals) < MAX_CACHED:
            return
        self._goal_version = version
        self._goals: dict[Any, Goal | None] = {}
        n_sensed = len(self._world.names)
        self._goal_key = picker([0, *(c for c in self._reward.columns if c < n_sensed)])
        moves = [
            [row[0] + (self._action.predict(row) or (0,))[0] for row in rows]
            for rows in self._action_rows
        ]
        self.moves = np.clip(moves, 0, self.adapter.n_positions - 1)

    def _find_goal(self, row: Row) -> Goal | None:
        """Ask the reward predictors about every position that the body could take."""
        rows = [(*row, row[0] - place, place) for place in range(self.adapter.n_positions)]
        rewards = [(self._reward.predict(row) or (0,))[0] for row in rows]
        goal = self._best_stretch(rows, rewards) if max(rewards) > 0 else None
        self._goals[self._goal_key(row)] = goal
        return goal

    def _best_stretch(self, rows: list[Row], rewards: list[int]) -> Goal:
        seen = self._reward.has_seen
        paying = [place for place, reward in enumerate(rewards) if reward > 0]
        # A reward that has really been seen beats one that a network has only guessed.
        first = last = peak = max(paying, key=lambda place: (seen(rows[place]), rewards[place]))
        while first > 0 and rewards[first - 1] >= rewards[peak]:
            first -= 1
        while last + 1 < len(rows) and rewards[last + 1] >= rewards[peak]:
            last += 1
        # Untried neighbours count until they are tried, or a narrow first guess would stay.
        untried = [p for p in (first - 1, last + 1) if 0 <= p < len(rows) and not seen(rows[p])]
        places = sorted([*range(first, last + 1), *untried])
        stretch = np.zeros(len(rows))
        stretch[places] = 1.0
        hopes = [rows[place] for place in untried]
        return Goal(places[len(places) // 2], stretch, self._steps_to(places), hopes)

    def _steps_to(self, positions: list[int]) -> list[int]:
        steps = np.full(len(self.moves), HORIZON + 1)
        steps[positions] = 0
        while ((shorter := steps[self.moves].min(axis=1) + 1) < steps).any():
            steps = np.minimum(steps, shorter)
        return list(steps.tolist())
