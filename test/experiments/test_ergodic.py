import numpy as np

from selfreg_ros.experiments import batch, ergodic
from selfreg_ros.experiments.ergodic import Tallies
from selfreg_ros.model.baum_welch import expected_counts
from selfreg_ros.model.hmm import NO_ACTION, Hmm


def test_a_dense_pass_agrees_with_the_agents_baum_welch():
    rng = np.random.default_rng(0)
    actions, symbols = rng.integers(2, size=199), rng.integers(3, size=200)
    model = ergodic.random_model(5, 2, 3, seed=1)
    counts, posteriors, likelihood = ergodic.recount(model, actions, symbols)
    moves, shows = (part / part.sum(axis=-1, keepdims=True) for part in model)
    hmm = Hmm.from_dense(moves.transpose(1, 0, 2), shows)
    expected = expected_counts(hmm, np.append(NO_ACTION, actions), symbols)
    assert np.allclose(counts.transitions, expected.transitions.transpose(1, 0, 2), rtol=1e-3)
    assert np.allclose(counts.emissions, expected.emissions, rtol=1e-3)
    assert np.isclose(likelihood, expected.log_likelihood)
    assert np.allclose(posteriors.sum(axis=1), 1)


def test_a_state_with_mixed_symbols_is_split_in_their_proportion():
    model = Tallies(np.array([[[0.0, 100], [100, 0]]]), np.array([[95.0, 5, 0], [0, 70, 30]]))
    parted = ergodic.split(model)
    assert parted.emissions.argmax(axis=1).tolist() == [0, 1, 2]
    assert np.allclose(parted.transitions[0], [[0, 70, 30], [70, 0, 0], [30, 0, 0]])


def test_states_merge_only_if_they_share_a_symbol_and_a_neighbour():
    emissions = 10 * np.eye(3)[[0, 0, 1, 2, 0]]
    joined = ergodic.merge(Tallies(10 * np.eye(5)[None, [2, 2, 3, 2, 4]], emissions))
    assert joined.emissions.tolist() == [[20, 0, 0], [0, 10, 0], [0, 0, 10], [10, 0, 0]]


def test_split_and_merge_finishes_what_baum_welch_leaves_in_a_tiny_maze():
    trials = [batch.trial(("maze-3x4", 3000), seed) for seed in range(3)]
    plain, with_split_and_merge, _ = np.array(trials)[..., 0].sum(axis=0)
    assert with_split_and_merge > plain
