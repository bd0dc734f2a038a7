from itertools import combinations

import numpy as np
import pytest

from selfreg_ros.predictors.inputs import column_costs, find_inputs


def determines(rows, outcomes, columns):
    keys = rows[:, list(columns)]
    return len(set(map(tuple, keys))) == len(set(map(tuple, np.hstack([keys, outcomes]))))


@pytest.mark.parametrize("seed", range(20))
def test_it_finds_as_cheap_a_set_as_brute_force(seed):
    random = np.random.default_rng(seed)
    rows = random.integers(random.integers(2, 9, size=7), size=(random.integers(5, 80), 7))
    outcomes = rows[:, random.choice(7, 3)].sum(axis=1, keepdims=True) % 3
    costs = column_costs(rows)
    subsets = (subset for size in range(8) for subset in combinations(range(7), size))
    least = min(sum(map(costs.get, s)) for s in subsets if determines(rows, outcomes, s))
    found = find_inputs(rows, outcomes, costs)
    assert determines(rows, outcomes, found)
    assert sum(map(costs.get, found)) == pytest.approx(least)


def test_a_sensor_beats_the_coordinate_that_goes_with_it():
    height = np.arange(30)
    rows = np.column_stack([height, height == 29])
    assert find_inputs(rows, rows[:, 1:], column_costs(rows)) == (1,)
