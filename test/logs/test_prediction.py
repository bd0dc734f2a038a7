import numpy as np

from selfreg_ros.logs.prediction import Prediction, follow, predict
from selfreg_ros.worlds import World

RING = World(np.array([5, 5, 5, 9]), np.array([[1], [2], [3], [0]]))
LAP = (np.array([9, 5, 5, 5] * 10 + [9]), np.zeros(40, int))


def test_hidden_state_predicts_what_a_table_cannot():
    assert predict(RING, [LAP], [LAP]) == Prediction(steps=40, accuracy=1.0, baseline=0.75)


def test_a_model_gets_no_credit_for_what_it_does_not_know():
    blank = World(RING.symbols, np.full((4, 1), -1))
    assert predict(blank, [], [LAP]) == Prediction(steps=40, accuracy=0.0, baseline=0.0)


def test_following_sees_through_a_wrong_symbol():
    symbols = LAP[0].copy()
    symbols[18] = 9
    assert follow(RING, [(symbols, LAP[1])]).tolist() == [3, 0, 1, 2] * 10 + [3]
