from itertools import product

import numpy as np
import pytest

from selfreg_ros.errors import InputError
from selfreg_ros.worlds import paddle
from selfreg_ros.worlds.paddle import PaddleGame, fly


@pytest.mark.parametrize(
    ("court", "before", "after"),
    [
        (0, [(10, 10, 3, -2)], [(13, 8, 3, -2)]),
        (0, [(28, 10, 2, 1)], [(28, 11, -2, 1)]),
        (0, [(10, 28, -2, 2)], [(8, 28, -2, -2)]),
        (0, [(1, 29, -3, 1)], [(1, 29, 3, -1)]),
        (0, [(18, 15, 2, 1)], [(20, 16, 2, 1)]),
        (1, [(18, 15, 2, 1)], [(20, 15, 2, -1)]),
        (0, [(10, 10, 3, 1), (12, 11, -2, 2)], [(10, 10, -2, 2), (12, 11, 3, 1)]),
        (0, [(10, 10, -2, 2), (12, 11, 3, 1)], [(8, 12, -2, 2), (15, 12, 3, 1)]),
    ],
)
def test_worked_examples_of_flight(court, before, after):
    assert fly(court, before) == after


@pytest.mark.parametrize("court", range(len(paddle.COURTS)))
def test_every_serve_lands_without_entering_a_wall(court):
    for x, vx, vy in product(range(paddle.WIDTH), paddle.SIDEWAYS_SPEEDS, paddle.UPWARD_SPEEDS):
        ball = (x, 0, vx, vy)
        for _ in range(1000):
            (ball,) = fly(court, [ball])
            assert 0 <= ball[0] < paddle.WIDTH and 0 <= ball[1] < paddle.HEIGHT
            for left, bottom, right, top in paddle.COURTS[court]:
                assert not (left <= ball[0] <= right and bottom <= ball[1] <= top)
            if paddle.lands(ball):
                break
        assert paddle.lands(ball)


@pytest.mark.parametrize(("x", "reward"), [(13, 0), (14, 1), (18, 1), (19, 0)])
def test_the_paddle_moves_and_then_covers_five_cells(x, reward):
    game = PaddleGame()
    game.paddle, game.balls = 15, [(x, 0, 2, -1)]
    assert game.step(2) == reward
    assert game.returned == [bool(reward)]
    assert game.balls[0][:2] == (x, 0) and game.balls[0][3] > 0


def test_the_balls_depend_on_the_seed_and_not_on_the_player():
    left, right, other = (PaddleGame("two-balls", seed) for seed in (1, 1, 2))
    for _ in range(500):
        left.step(1), right.step(2), other.step(1)
    assert left.balls == right.balls != other.balls
    assert (left.paddle, right.paddle) == (0, paddle.WIDTH - 1)


def test_bad_tasks_actions_and_observations_are_refused():
    with pytest.raises(InputError, match="two-balls"):
        PaddleGame("tennis")
    with pytest.raises(InputError, match="not -1"):
        PaddleGame().step(-1)
    for observation in ([3], [3, 7, 1, 1, 2, 1]):
        with pytest.raises(InputError, match="expected paddle"):
            paddle.read_observation(observation)


@pytest.mark.parametrize("task", paddle.TASKS)
def test_the_gymnasium_environment_is_the_same_game(task):
    gymnasium = pytest.importorskip("gymnasium")
    from gymnasium.utils.env_checker import check_env

    name = "selfreg_ros.worlds.paddle_env:selfreg_ros/Paddle-v0"
    env = gymnasium.make(name, task=task, rallies=5, render_mode="rgb_array")
    check_env(env.unwrapped)
    env.reset(seed=3)
    game, over, rallies = PaddleGame(task, 3), False, 0
    while not over:
        observation, reward, _, over, info = env.step(np.int64(1))
        assert (reward, tuple(observation)) == (game.step(1), game.observe())
        assert observation in env.observation_space
        rallies += len(info["returned"])
    assert rallies in (5, 6)
