"""The paddle game of Ohigashi et al., on a lattice of whole cells. x grows right and y grows up."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from selfreg_ros.errors import InputError

WIDTH = HEIGHT = 30  # three cells to each of the learner's ten table columns
PADDLE_REACH = 2  # cells covered on each side of the centre: a sixth of the width in all
BALL_REACH = 2  # balls this close on both axes touch; more than half a step, so few slip past
SIDEWAYS_SPEEDS = (-3, -2, 2, 3)  # the paddle moves 1, so it cannot keep up with a ball
UPWARD_SPEEDS = (1, 2)  # two speeds keep a pair of balls from landing in a fixed rhythm
MOVES = (0, -1, 1)  # of the paddle, by action: stay, left, right

Ball = tuple[int, ...]  # x, y, vx, vy
Block = tuple[int, int, int, int]  # left, bottom, right, top, all inclusive

# The blocks inside each court. Each is thicker than a ball's step, so that none is jumped.
COURTS: tuple[tuple[Block, ...], ...] = ((), ((0, 22, 8, 29), (16, 16, 23, 19)))
_OPEN_CELLS = [
    frozenset(
        (x, y)
        for x in range(WIDTH)
        for y in range(-max(UPWARD_SPEEDS), HEIGHT)  # the floor is no wall
        if not any(x0 <= x <= x1 and y0 <= y <= y1 for x0, y0, x1, y1 in blocks)
    )
    for blocks in COURTS
]


@dataclass(frozen=True)
class Task:
    court: int
    n_balls: int


TASKS = {"normal": Task(0, 1), "two-balls": Task(0, 2), "changed-walls": Task(1, 1)}


def find_task(name: str) -> Task:
    if name not in TASKS:
        raise InputError(f"no paddle task is called {name!r}; choose from {', '.join(TASKS)}")
    return TASKS[name]


def lands(ball: Ball) -> bool:
    """Whether the ball reaches the paddle's row in this step."""
    return ball[1] + ball[3] < 0


def walls_ahead(court: int, ball: Ball) -> tuple[bool, bool]:
    """Whether a wall blocks the ball's next step sideways, and then its step up or down.

    One axis after the other makes the motion reversible, so no ball is trapped for ever.
    """
    x, y, vx, vy = ball
    free = _OPEN_CELLS[court]
    sideways = (x + vx, y) not in free
    return sideways, (x if sideways else x + vx, y + vy) not in free


def collide(ball: Ball, other: Ball) -> bool:
    """Whether two balls in play touch while closing in on each other."""
    dx, dy = other[0] - ball[0], other[1] - ball[1]
    return (
        -BALL_REACH <= dx <= BALL_REACH
        and -BALL_REACH <= dy <= BALL_REACH
        and dx * (other[2] - ball[2]) + dy * (other[3] - ball[3]) < 0
        and not (lands(ball) or lands(other))
    )


def fly(court: int, balls: Sequence[Ball]) -> list[Ball]:
    """The balls one step later. Turning round takes a step on the axis that turns."""
    if len(balls) == 2 and collide(*balls):
        first, second = balls
        return [first[:2] + second[2:], second[:2] + first[2:]]
    moved: list[Ball] = []
    for ball in balls:
        x, y, vx, vy = ball
        sideways, vertical = walls_ahead(court, ball)
        x, vx = (x, -vx) if sideways else (x + vx, vx)
        y, vy = (y, -vy) if vertical else (y + vy, vy)
        moved.append((x, y, vx, vy))
    return moved


def read_observation(observation: Sequence[int]) -> tuple[int, int, tuple[Ball, ...]]:
    """Split an observation into the paddle's position, the court and the balls."""
    values = tuple(observation)
    if len(values) not in (6, 10) or not 0 <= values[1] < len(COURTS):
        raise InputError(
            f"expected paddle, court (0 to {len(COURTS) - 1}) and x, y, vx, vy of one or two balls,"
            f" not {list(values[:12])}"
        )
    return values[0], values[1], (values[2:],) if len(values) == 6 else (values[2:6], values[6:])


class PaddleGame:
    """One task, played without end.

    Observation: paddle, court, then x, y, vx, vy of each ball.
    Actions: 0 stay, 1 left, 2 right.
    Reward: 1 for each ball that lands on the paddle.

    A landing ends a rally, and the ball is served again from that spot at a random velocity
    whether or not it was returned. So one seed gives every player the same rallies.
    """

    def __init__(self, task: str = "normal", seed: int = 0) -> None:
        self.task = find_task(task)
        self._random = random.Random(seed)
        self.paddle = WIDTH // 2
        self.balls = [self._serve(x) for x in self._random.sample(range(WIDTH), self.task.n_balls)]
        self.returned: list[bool] = []  # for each rally that ended in the last step

    def observe(self) -> tuple[int, ...]:
        return sum(self.balls, (self.paddle, self.task.court))

    def step(self, action: int) -> int:
        """Move the paddle, then the balls, and give the reward."""
        if not 0 <= action < len(MOVES):
            raise InputError(f"the paddle's actions are 0 to {len(MOVES) - 1}, not {action}")
        if 0 <= self.paddle + MOVES[action] < WIDTH:
            self.paddle += MOVES[action]
        before, self.balls = self.balls, fly(self.task.court, self.balls)
        self.returned = []
        for index, ball in enumerate(before):
            if lands(ball):
                self.returned.append(abs(ball[0] - self.paddle) <= PADDLE_REACH)
                self.balls[index] = self._serve(ball[0])
        return sum(self.returned)

    def _serve(self, x: int) -> Ball:
        return x, 0, self._random.choice(SIDEWAYS_SPEEDS), self._random.choice(UPWARD_SPEEDS)
