from collections import Counter

import numpy as np
import pytest

from selfreg_ros.qlearning import QLearner


def test_values_converge_to_the_discounted_reward_on_a_chain():
    learner, state = QLearner(2, epsilon=1.0), 0
    for _ in range(2000):
        action = learner.choose(state)
        successor = max(0, state + (1 if action else -1))
        won = successor == 4
        learner.learn(state, action, won, -1 if won else successor)
        state = 0 if won else successor
    assert learner.values[:4, 1] == pytest.approx([0.95**3, 0.95**2, 0.95, 1])


def test_ties_are_shared_and_a_ruled_out_action_is_neither_chosen_nor_valued():
    learner = QLearner(3, epsilon=0.0, rate=1.0)
    learner.reserve(2)
    learner.values[1], learner.allowed[1, 0] = [9, 2, 2], False
    chosen = Counter(learner.choose(1) for _ in range(400))
    assert set(chosen) == {1, 2} and min(chosen.values()) > 150
    learner.learn(0, 0, 1, 1)
    assert learner.values[0, 0] == pytest.approx(1 + 0.95 * 2)


def test_new_states_start_at_the_initial_value():
    learner = QLearner(2, initial=5.0)
    learner.choose(100)
    assert np.all(learner.values[100] == 5)
