"""The paddle game as a world. An observation is [episode, step, the game's variables, reward]."""

from collections import deque
from dataclasses import dataclass, field
from itertools import cycle, pairwise

import numpy as np
from numpy.typing import ArrayLike
from std_msgs.msg import Float64
from visualization_msgs.msg import MarkerArray

from selfreg_ros.nodes import markers
from selfreg_ros.nodes.base import BaseNode, run
from selfreg_ros.nodes.contract import latched
from selfreg_ros.nodes.parameters import declare_config
from selfreg_ros.nodes.stepping import RATE, WorldSide
from selfreg_ros.worlds import paddle

CELL = 0.7  # metres in RViz, so that the court fills the shipped view
FRAME_PERIOD = 1 / 30  # seconds between drawings
RATE_WINDOW = 100  # rallies behind `return_rate`, as in the paper's figure 4


@dataclass(frozen=True)
class PongConfig:
    task: str = field(
        default=",".join(paddle.TASKS), metadata={"help": "Tasks to play in turn, between commas."}
    )
    rallies: int = field(default=50, metadata={"help": "Rallies before the next task.", "min": 1})
    seed: int = field(default=0, metadata={"help": "Seed of the serves.", "min": 0})
    rate: float = field(default=30.0, metadata=RATE)


def in_metres(cells: ArrayLike) -> np.ndarray:
    return np.asarray(cells, dtype=float) * CELL


class PongNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("selfreg_pong")
        self.config = declare_config(self, PongConfig)
        tasks = [name.strip().lower() for name in self.config.task.split(",")]
        for name in tasks:
            paddle.find_task(name)
        self._schedule = enumerate(cycle(tasks), start=self.config.seed)
        self._side = WorldSide(self, len(paddle.MOVES), self._execute, rate=self.config.rate)
        self._rates = self.create_publisher(Float64, "return_rate", latched())
        self._markers = self.create_publisher(MarkerArray, "world_markers", latched())
        self.while_heard(self._markers, FRAME_PERIOD, self._draw)
        self._begin_task()

    def waiting_for(self) -> str | None:
        return self._side.waiting_for()

    def _begin_task(self) -> None:
        seed, self._task = next(self._schedule)
        self._game = paddle.PaddleGame(self._task, seed)
        self._played = self._returned = 0
        self._recent: deque[bool] = deque(maxlen=RATE_WINDOW)
        self._observe(0)

    def _execute(self, action: int) -> None:
        if self._played >= self.config.rallies:
            self.get_logger().info(f"{self._task}: {self._returned} of {self._played} returned")
            self._side.new_episode()
            self._begin_task()
            return
        reward = self._game.step(action)
        if self._game.returned:
            self._played += len(self._game.returned)
            self._returned += reward
            self._recent.extend(self._game.returned)
            self._rates.publish(Float64(data=sum(self._recent) / len(self._recent)))
        self._observe(reward)

    def _observe(self, reward: int) -> None:
        position, *others = self._game.observe()
        self._side.observe(position, (*others, reward))

    def _draw(self) -> None:
        game = self._game
        walls = _outline(0, 0, paddle.WIDTH - 1, paddle.HEIGHT - 1)[:-1]  # open at the floor
        for block in paddle.COURTS[game.task.court]:
            walls += _outline(*block)
        reach = paddle.PADDLE_REACH + 0.5
        bat = in_metres([(game.paddle - reach, -1), (game.paddle + reach, -1)])
        balls = in_metres([ball[:2] for ball in game.balls])
        drawn = [
            markers.segments("walls", in_metres(walls), CELL / 3, (0.6, 0.6, 0.6, 1)),
            markers.path("paddle", bat, CELL, (0.0, 0.45, 0.7, 1)),
            markers.spheres("balls", balls, paddle.BALL_REACH * CELL, (0.9, 0.5, 0.0, 1)),
        ]
        self._markers.publish(MarkerArray(markers=drawn))


def _outline(left: int, bottom: int, right: int, top: int) -> list[tuple[tuple[float, float], ...]]:
    """The four sides around these cells, the bottom last."""
    x0, y0, x1, y1 = left - 0.5, bottom - 0.5, right + 0.5, top + 0.5
    return list(pairwise([(x0, y0), (x0, y1), (x1, y1), (x1, y0), (x0, y0)]))


def main() -> None:
    run(PongNode)


if __name__ == "__main__":
    main()
