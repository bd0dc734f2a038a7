import numpy as np
from machines import update_of

from selfreg_ros.model.model import Model
from selfreg_ros.planning.rut import Rut
from selfreg_ros.worlds import World


def random_actions_along(road):
    """How many there are in each hundred steps, if each step charts one more state."""
    rut, model, random = Rut(100), Model(1), []
    for size in range(1, len(road) + 1):
        successors = np.arange(1, size + 1, dtype=np.int32).clip(max=size - 1)[:, None]
        model.apply(update_of(World(road[:size], successors), {size - 1: 1.0}))
        random.append(rut.holds(model))
    return np.reshape(random, (-1, 100)).sum(1)


def test_a_road_that_repeats_itself_is_left_more_and_more_often():
    counts = random_actions_along(np.resize([0, 1, 1, 2, 0, 3, 1], 500))
    assert 0 < counts[2] < counts[3] < counts[4]


def test_a_long_lap_is_left_once_it_has_come_three_times():
    counts = random_actions_along(np.resize(np.random.default_rng(0).integers(4, size=90), 500))
    assert not counts[:2].any() and counts[3] > 0


def test_a_road_that_does_not_is_followed():
    assert not random_actions_along(np.random.default_rng(0).integers(4, size=500)).any()
