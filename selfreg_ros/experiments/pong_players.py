"""The players that the predictive learner is compared with in the paddle game."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from selfreg_ros.jit import kernel
from selfreg_ros.predictors.actor_critic import softmax_choice
from selfreg_ros.predictors.task_model import HORIZON
from selfreg_ros.worlds import paddle
from selfreg_ros.worlds.paddle import HEIGHT, MOVES, PADDLE_REACH, WIDTH, Ball


class Player(Protocol):
    def new_task(self) -> None: ...

    def step(self, observation: Sequence[int], reward: int = 0) -> int: ...


def play(player: Player, task: str, rallies: int, seed: int) -> np.ndarray:
    """Whether each rally of a new game was returned."""
    game = paddle.PaddleGame(task, seed)
    player.new_task()
    returned: list[bool] = []
    reward = 0
    while len(returned) < rallies:
        reward = game.step(player.step(game.observe(), reward))
        returned += game.returned
    player.step(game.observe(), reward)
    return np.array(returned[:rallies])


def _toward(position: int, target: int) -> int:
    return MOVES.index((target > position) - (target < position))


def _height(ball: Ball) -> int:
    return ball[1]


class BallFollower:
    """Moves toward the lower ball's x."""

    def new_task(self) -> None:
        pass

    def step(self, observation: Sequence[int], reward: int = 0) -> int:
        position, _, balls = paddle.read_observation(observation)
        return _toward(position, min(balls, key=_height)[0])


class TruePhysics:
    """Runs the game's own physics ahead, and meets the first landing that it can reach.

    It takes that ball on the end of the paddle that leaves it nearest to the next landing.
    """

    def new_task(self) -> None:
        self._path: list[tuple[Ball, ...]] = []  # the last is the next expected
        self._landings: list[tuple[int, int]] = []  # the length of the path left then, and x

    def step(self, observation: Sequence[int], reward: int = 0) -> int:
        position, court, balls = paddle.read_observation(observation)
        if not self._path or self._path[-1] != balls:
            self._look_ahead(court, balls)
        left = len(self._path)
        self._path.pop()
        for index, (when, x) in enumerate(self._landings):
            if abs(x - position) - PADDLE_REACH <= left - when + 1:
                then = self._landings[min(index + 1, len(self._landings) - 1)][1]
                return _toward(position, min(max(then, x - PADDLE_REACH), x + PADDLE_REACH))
        return _toward(position, self._landings[-1][1] if self._landings else position)

    def _look_ahead(self, court: int, balls: tuple[Ball, ...]) -> None:
        path: list[tuple[Ball, ...]] = []
        landings = []
        while balls and len(path) < HORIZON:
            landings += [(len(path), ball[0]) for ball in balls if paddle.lands(ball)]
            path.append(balls)
            balls = tuple(paddle.fly(court, [ball for ball in balls if not paddle.lands(ball)]))
        self._path = path[::-1]
        self._landings = [(len(path) - step, x) for step, x in landings]


@dataclass(frozen=True)
class ModelFreeSettings:
    """The defaults are the best that `bench pong-tuning` found."""

    tilings: int = 16
    tile: int = 6  # cells along each side of a tile
    actor_rate: float = 8.0
    critic_rate: float = 0.2
    discount: float = 0.98
    trace: float = 0.8


class ModelFree:
    """Softmax actor-critic with lambda-returns, on tile-coded paddle and ball variables.

    With two balls it attends to the one that will land first if neither is deflected.
    """

    def __init__(self, seed: int, settings: ModelFreeSettings | None = None) -> None:
        self._settings = settings or ModelFreeSettings()
        self._chance = random.Random(f"actor {seed}").random

    def new_task(self) -> None:
        tilings, tile = self._settings.tilings, self._settings.tile
        n_tiles = tilings * _N_VELOCITIES * (max(WIDTH, HEIGHT) // tile + 2) ** 3
        self._weights = np.zeros((n_tiles, len(MOVES) + 1))  # preferences, then the value
        self._rally = np.zeros((_LONGEST_RALLY, tilings + 1), dtype=np.int64)  # tiles, then action
        self._length = 0
        self._landing = False

    def step(self, observation: Sequence[int], reward: int = 0) -> int:
        position, _, balls = paddle.read_observation(observation)
        s = self._settings
        if self._landing or self._length == _LONGEST_RALLY:
            rates = s.actor_rate, s.critic_rate, s.discount, s.trace
            _learn_rally(self._weights, self._rally[: self._length], reward, *rates)
            self._length = 0
        x, y, vx, vy = ball = balls[0] if len(balls) == 1 else min(balls, key=_time_to_land)
        self._landing = paddle.lands(ball)
        self._length += 1
        return _act(
            self._weights,
            self._rally[self._length - 1],
            s.tile,
            position,
            x,
            y,
            _VELOCITY_NUMBERS[vx, vy],
            self._chance(),
        )


_LONGEST_RALLY = 1000
_VELOCITIES = [
    (vx, sign * vy)
    for vx in paddle.SIDEWAYS_SPEEDS
    for vy in paddle.UPWARD_SPEEDS
    for sign in (1, -1)
]
_VELOCITY_NUMBERS = {velocity: number for number, velocity in enumerate(_VELOCITIES)}
_N_VELOCITIES = len(_VELOCITIES)


def _time_to_land(ball: Ball) -> int:
    _, y, _, vy = ball
    return (y if vy < 0 else 2 * HEIGHT - y) // abs(vy)


@kernel
def _act(
    weights: np.ndarray,
    record: np.ndarray,
    tile: int,
    position: int,
    x: int,
    y: int,
    velocity: int,
    chance: float,
) -> int:
    tilings = len(record) - 1
    side = max(WIDTH, HEIGHT) // tile + 2
    for tiling in range(tilings):
        index = tiling * _N_VELOCITIES + velocity
        for axis, value in enumerate((position, x, y)):
            shift = tiling * (2 * axis + 1) * tile // tilings % tile
            index = index * side + (value + shift) // tile
        record[tiling] = index
    record[-1] = softmax_choice(_read(weights, record)[:-1], chance)
    return record[-1]


@kernel
def _read(weights: np.ndarray, record: np.ndarray) -> np.ndarray:
    total = np.zeros(weights.shape[1])
    for index in record[:-1]:
        for column in range(len(total)):
            total[column] += weights[index, column]
    return total


@kernel
def _learn_rally(
    weights: np.ndarray,
    rally: np.ndarray,
    reward: int,
    actor_rate: float,
    critic_rate: float,
    discount: float,
    trace: float,
) -> None:
    target = float(reward)
    tilings = rally.shape[1] - 1
    for step in range(len(rally) - 1, -1, -1):
        record = rally[step]
        total = _read(weights, record)
        error = target - total[-1]
        odds = np.exp(total[:-1])
        odds_sum = odds.sum()
        for index in record[:-1]:
            weights[index, -1] += critic_rate * error / tilings
            for action in range(len(odds)):
                slope = (action == record[-1]) - odds[action] / odds_sum
                weights[index, action] += actor_rate * error * slope / tilings
        target = discount * (trace * target + (1.0 - trace) * (total[-1] + critic_rate * error))
