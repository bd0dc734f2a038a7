import numpy as np
import pytest

from selfreg_ros.predictors.actor_critic import ACTOR_RATE, CRITIC_RATE, DISCOUNT, ActorCritic


def test_one_td_update_by_hand():
    table = ActorCritic(30, 3)
    assert table.values.shape == (10, 10)
    table.values[9, 2] = 2.0
    table.learn(position=5, goal=29, action=2, reward=1.0, new_position=6, new_goal=27)
    error = 1 + DISCOUNT * 2
    assert table.values[9, 1] == pytest.approx(CRITIC_RATE * error)
    assert table.preferences[9, 1] == pytest.approx([-ACTOR_RATE * error] * 2 + [0])


def test_actions_follow_the_softmax():
    table = ActorCritic(30, 3)
    table.preferences[0, 0] = np.log([0.2, 0.5, 0.3])
    chosen = [table.choose(0, 0, chance) for chance in (np.arange(100) + 0.5) / 100]
    assert np.bincount(chosen).tolist() == [20, 50, 30]


def test_rehearsal_reaches_the_optimal_values_and_actions():
    table, positions = ActorCritic(10, 3), np.arange(10)
    moves = np.clip(positions[:, None] + [0, -1, 1], 0, 9)
    for _ in range(3):
        table.rehearse(7, moves, (positions == 7).astype(float))
    optimal = DISCOUNT ** np.maximum(abs(positions - 7) - 1, 0) / (1 - DISCOUNT)
    assert table.values[7] == pytest.approx(optimal, rel=0.01)
    assert [table.choose(position, 7, 0.5) for position in positions] == [2] * 7 + [0, 1, 1]
