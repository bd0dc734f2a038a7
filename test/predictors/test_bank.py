import random
from itertools import product

import numpy as np
import pytest

from selfreg_ros.errors import InputError
from selfreg_ros.predictors import Inputs, bank
from selfreg_ros.predictors.bank import Bank
from selfreg_ros.predictors.competition import MAX_PAIRS

NAMES = ("speed", "braking", "radio", "mileage")
GIVEN = Inputs(predictor=("speed",), selector=("braking", "radio"))
ROWS = list(product(range(10), (0, 1), (0, 1), range(20)))


def car(speed, braking, radio, mileage):
    return (-speed if braking else speed + 1,)


def teach(learner, law, steps=1000, rows=ROWS, seed=0):
    for row in random.Random(seed).choices(rows, k=steps):
        learner.learn(row, law(*row))
    return learner


def knows(learner, law):
    return all(learner.predict(row) == law(*row) for row in ROWS)


def test_nothing_is_predicted_before_the_first_transition():
    assert Bank(NAMES).predict(ROWS[0]) is None


@pytest.mark.parametrize("inputs", [GIVEN, None])
def test_a_new_law_gets_a_new_pair_and_the_old_one_is_left_alone(inputs):
    learner = teach(Bank(NAMES, 1, inputs), car, rows=[row for row in ROWS if not row[1]])
    (rolling,) = learner.pairs
    predictor = rolling.predictor
    teach(learner, car)
    assert len(learner.pairs) == 2 and rolling in learner.pairs
    assert rolling.predictor is predictor
    assert knows(learner, car)
    assert learner.predict((500, 1, 0, 0)) == (-500,)


@pytest.mark.parametrize("seed", range(5))
def test_pairs_find_their_own_inputs(seed):
    learner = teach(Bank(NAMES), car, seed=seed)
    assert knows(learner, car)
    assert [learner.names_of(pair.predictor) for pair in learner.pairs] == [["speed"]] * 2


def test_a_threshold_that_no_sensor_marks_is_learned():
    def worn(speed, braking, radio, mileage):
        return (speed if mileage < 12 else -3 * speed,)

    assert knows(teach(Bank(NAMES), worn, steps=5000), worn)


def test_a_glitch_is_outvoted_and_a_lasting_change_is_not():
    learner = teach(Bank(NAMES, 1, GIVEN), car)
    for _ in range(20):
        learner.learn((4, 0, 0, 0), (99,))
        teach(learner, car, steps=200)
        assert knows(learner, car)

    def tuned(speed, braking, radio, mileage):
        return (-speed if braking else speed + 2,)

    assert knows(teach(learner, tuned, steps=2000), tuned)


@pytest.mark.parametrize("inputs", [GIVEN, None])
def test_pure_noise_takes_bounded_work_and_room(inputs, monkeypatch):
    monkeypatch.setattr(bank, "COMPETITION_STOCK", 8)
    monkeypatch.setattr(bank, "MAX_EXAMPLES", 50)
    dice = random.Random(1)
    learner = teach(Bank(NAMES, 1, inputs), lambda *_: (dice.randrange(9),))
    assert learner.version <= 12
    assert len(learner.examples) <= 50 and len(learner.pairs) <= MAX_PAIRS


def test_any_regressor_can_stand_in_for_the_network():
    class Nearest:
        def fit(self, inputs, targets):
            self.inputs, self.targets = inputs, targets

        def predict(self, inputs):
            return self.targets[np.abs(inputs[:, None] - self.inputs).sum(axis=2).argmin(axis=1)]

    learner = teach(Bank(NAMES, 1, GIVEN, Nearest), car)
    assert knows(learner, car)
    assert learner.predict((500, 1, 0, 0)) == (-9,)


def test_bad_names_and_values_are_refused():
    with pytest.raises(InputError, match="no variable is called 'sped'"):
        Bank(NAMES, 1, Inputs(("sped",), ()))
    for row, outcome in [((0.5, 0, 0, 0), (1,)), ((1, 0), (1,)), ((1, 0, 0, 0), (0.5,))]:
        with pytest.raises(InputError, match="whole numbers"):
            Bank(NAMES).learn(row, outcome)
