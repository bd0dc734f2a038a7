"""The paddle game as a Gymnasium environment. Importing this registers `selfreg_ros/Paddle-v0`."""

from typing import Any

import gymnasium
import numpy as np

from selfreg_ros.worlds import paddle

RALLIES_PER_EPISODE = 100  # the paper's unit for a return rate
PIXELS_PER_CELL = 8


class PaddleEnv(gymnasium.Env):
    """`PaddleGame`, truncated after `rallies` rallies.

    `info["returned"]` says, for each rally that ended in the step, whether it was returned.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 30}  # noqa: RUF012

    def __init__(
        self,
        task: str = "normal",
        rallies: int = RALLIES_PER_EPISODE,
        render_mode: str | None = None,
    ) -> None:
        self._task, self._rallies, self.render_mode = task, rallies, render_mode
        self.game = paddle.PaddleGame(task)
        self._played = 0
        vx, vy = max(paddle.SIDEWAYS_SPEEDS), max(paddle.UPWARD_SPEEDS)
        n_balls, right = self.game.task.n_balls, paddle.WIDTH - 1
        low = [0, 0, *(0, 0, -vx, -vy) * n_balls]
        high = [right, len(paddle.COURTS) - 1, *(right, paddle.HEIGHT - 1, vx, vy) * n_balls]
        self.observation_space = gymnasium.spaces.Box(np.array(low), np.array(high), dtype=np.int64)
        self.action_space = gymnasium.spaces.Discrete(len(paddle.MOVES))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        seed = int(self.np_random.integers(2**31)) if seed is None else seed
        self.game, self._played = paddle.PaddleGame(self._task, seed), 0
        return np.array(self.game.observe()), {"returned": ()}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        reward = self.game.step(int(action))
        self._played += len(self.game.returned)
        info = {"returned": tuple(self.game.returned)}
        over = self._played >= self._rallies
        return np.array(self.game.observe()), float(reward), False, over, info

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        game = self.game
        cells = np.full((paddle.HEIGHT + 1, paddle.WIDTH, 3), 255, dtype=np.uint8)
        court, floor = cells[1:], cells[0]
        for left, bottom, right, top in paddle.COURTS[game.task.court]:
            court[bottom : top + 1, left : right + 1] = 90
        for x, y, _, _ in game.balls:
            court[y, x] = 230, 120, 0
        floor[abs(np.arange(paddle.WIDTH) - game.paddle) <= paddle.PADDLE_REACH] = 0, 110, 180
        return cells[::-1].repeat(PIXELS_PER_CELL, axis=0).repeat(PIXELS_PER_CELL, axis=1)


gymnasium.register("selfreg_ros/Paddle-v0", entry_point=f"{__name__}:PaddleEnv")
