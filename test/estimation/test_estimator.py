import numpy as np
import pytest
from machines import model_of, random_machine

from selfreg_ros.estimation.estimator import Estimator
from selfreg_ros.estimation.metacognition import entropy, judge
from selfreg_ros.model.messages import Belief
from selfreg_ros.worlds import World


def follow(estimator, action, symbol):
    estimate = estimator.estimate(action, int(symbol))
    estimator.model.belief = estimate.belief  # as the learner's update would
    return estimate


@pytest.mark.parametrize(
    ("weights", "bits", "known"),
    [([1.0], 0, True), ([0.5, 0.5], 1, False), ([0.5, 0.25], 1.5, False), ([], 0, False)],
)
def test_known_means_one_state_inside_the_model(weights, bits, known):
    belief = Belief(np.arange(len(weights), dtype=np.int32), np.array(weights, float))
    assert entropy(belief.weights) == pytest.approx(bits)
    assert judge(belief, surprised=False) == known
    assert not judge(belief, surprised=True)


@pytest.mark.parametrize("seed", range(10))
def test_the_belief_is_the_share_of_starting_states_that_fit(seed):
    rng = np.random.default_rng(seed)
    machine = random_machine(rng, 25, 3, 3)
    estimator = Estimator(3, model=model_of(machine, {}))
    state, candidates, action = rng.integers(25), np.arange(25), -1
    for _ in range(12):
        estimate = follow(estimator, action, machine.symbols[state])
        candidates = candidates[machine.symbols[candidates] == machine.symbols[state]]
        believed = np.bincount(*estimate.belief, minlength=25)
        expected = np.bincount(candidates, minlength=25) / len(candidates)
        np.testing.assert_allclose(believed, expected, atol=0.01)
        assert not estimate.surprised
        assert estimate.known == (len(set(candidates)) == 1)
        action = int(rng.integers(3))
        state, candidates = (machine.successors[each, action] for each in (state, candidates))


def test_after_a_surprise_only_the_steps_since_then_count():
    ring = World(np.array([0, 1, 2, 1, 3, 4]), np.roll(np.arange(6, dtype=np.int32), -1)[:, None])
    estimator = Estimator(1, model=model_of(ring, {}))
    assert follow(estimator, -1, 3).known
    moved = follow(estimator, 0, 1)  # 4 was due
    assert moved.surprised and not moved.known
    assert estimator.belief() == pytest.approx({101: 0.5, 103: 0.5}, abs=0.01)
    assert follow(estimator, 0, 2).known
    assert estimator.status.state == 102
