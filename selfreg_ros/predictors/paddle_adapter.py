"""What section 4.1 tells the learner about the paddle game."""

from collections.abc import Sequence

from selfreg_ros.predictors.adapter import Adapter, Inputs, Row
from selfreg_ros.worlds import paddle

HAND_GIVEN_INPUTS = {
    "world": Inputs(("vx", "vy", "other_vx", "other_vy"), ("wall_x", "wall_y", "ball")),
    "action": Inputs(("action",), ("wall_left", "wall_right")),
    "reward": Inputs(("offset",), ("floor",)),
}


class PaddleAdapter(Adapter):
    """Knows where the walls are, treats both balls alike, and attends to the lower one."""

    n_actions = len(paddle.MOVES)
    n_positions = paddle.WIDTH
    variables = ("x", "y", "vx", "vy")
    sensors = ("wall_x", "wall_y", "ball", "other_vx", "other_vy", "floor")
    body_sensors = ("wall_left", "wall_right")

    def __init__(self, *, find_inputs: bool = False) -> None:
        self.inputs = {} if find_inputs else HAND_GIVEN_INPUTS

    def split(self, observation: Sequence[int]) -> tuple[int, int, tuple[Row, ...]]:
        return paddle.read_observation(observation)

    def sense(self, setting: int, objects: Sequence[Row]) -> list[Row]:
        if len(objects) == 1:
            (ball,) = objects
            return [ball + paddle.walls_ahead(setting, ball) + (0, 0, 0, paddle.lands(ball))]
        touching = paddle.collide(*objects)
        return [
            ball + paddle.walls_ahead(setting, ball) + (touching, *other[2:], paddle.lands(ball))
            for ball, other in (objects, objects[::-1])
        ]

    def feel(self, position: int) -> Row:
        return position == 0, position == paddle.WIDTH - 1

    def ends(self, row: Row) -> bool:
        return bool(row[-1])

    def attend(self, objects: Sequence[Row]) -> int:
        return int(objects[-1][1] < objects[0][1])
