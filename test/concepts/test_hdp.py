import numpy as np
import pytest

from selfreg_ros.concepts.hdp import HDPHMM
from selfreg_ros.errors import InputError


@pytest.mark.parametrize(("n_states", "n_symbols"), [(1, 1), (3, 3), (8, 8), (5, 3)])
def test_finds_the_number_of_states_through_noise_slip_and_look_alikes(n_states, n_symbols):
    rng = np.random.default_rng(7)
    successors = np.array([np.roll(np.arange(n_states), -1), rng.permutation(n_states)])
    episodes, truth = [], []
    for _ in range(2):
        state, symbols, actions = 0, [], rng.integers(2, size=1500)
        for action in actions:
            truth.append(state)
            symbols.append(state % n_symbols if rng.random() > 0.1 else rng.integers(n_symbols))
            state = successors[action, state] if rng.random() > 0.1 else state
        episodes.append((symbols, actions[:-1]))
    model = HDPHMM(random_state=0).fit(episodes)
    assert model.n_states_ == n_states
    found = np.array(
        [np.bincount(model.states_[np.equal(truth, s)]).argmax() for s in range(n_states)]
    )
    assert np.array_equal(model.transitions_[found].argmax(axis=2), found[successors.T])


@pytest.mark.parametrize("episodes", [[], [([0, 1], [0, 0])], [([0, -1], [0])], [([10**9], [])]])
def test_bad_episodes_are_refused(episodes):
    with pytest.raises(InputError):
        HDPHMM().fit(episodes)
