"""Filter, Viterbi and Baum-Welch against the enumeration of every state sequence."""

import itertools

import numpy as np
import pytest

from selfreg_ros.model.baum_welch import baum_welch, expected_counts
from selfreg_ros.model.hmm import NO_ACTION, Hmm, forward
from selfreg_ros.model.viterbi import viterbi

STATES, ACTIONS, SYMBOLS, STEPS = 3, 2, 3, 6


def random_case(seed):
    rng = np.random.default_rng(seed)
    hmm = Hmm(
        rng.integers(STATES, size=(STATES, ACTIONS, 2), dtype=np.int32),
        rng.dirichlet([2, 2, 1], (STATES, ACTIONS))[..., :2].copy(),
        rng.integers(SYMBOLS, size=(STATES, 2), dtype=np.int32),
        rng.dirichlet([2, 2], STATES),
        SYMBOLS,
        *rng.uniform(0.01, 0.3, 3).tolist(),
    )
    actions = rng.integers(ACTIONS, size=STEPS)
    actions[[0, rng.integers(STEPS)]] = NO_ACTION
    return hmm, actions, rng.integers(SYMBOLS, size=STEPS)


def dense(hmm):
    moves = np.einsum("iak,iakj->iaj", hmm.weights, np.eye(STATES)[hmm.targets])
    moves += (1 - moves.sum(-1, keepdims=True)) / STATES
    moves = (1 - hmm.slip) * moves + hmm.slip * np.eye(STATES)[:, None]
    shows = np.einsum("ik,iko->io", hmm.emits, np.eye(SYMBOLS)[hmm.symbols])
    return (1 - hmm.jump) * moves + hmm.jump / STATES, (1 - hmm.noise) * shows + hmm.noise / SYMBOLS


def every_path(hmm, actions, symbols):
    moves, shows = dense(hmm)
    paths = {}
    for path in itertools.product(range(STATES), repeat=len(symbols)):
        steps = [
            1 / STATES if action == NO_ACTION else moves[path[t - 1], action, path[t]]
            for t, action in enumerate(actions)
        ]
        paths[path] = np.prod(steps) * np.prod(shows[path, symbols])
    return paths


@pytest.mark.parametrize("seed", range(8))
def test_filter_and_viterbi_match_enumeration(seed):
    hmm, actions, symbols = random_case(seed)
    paths = every_path(hmm, actions, symbols)
    total = sum(paths.values())
    trellis = forward(hmm, actions, symbols, prune=0.0)
    last = np.bincount([path[-1] for path in paths], list(paths.values())) / total
    assert trellis.log_likelihood == pytest.approx(np.log(total), rel=1e-12)
    assert trellis.belief(-1, STATES) == pytest.approx(last, rel=1e-12)
    path, score = viterbi(hmm, actions, symbols, prune=0.0)
    assert paths[tuple(path)] == pytest.approx(max(paths.values()), rel=1e-12)
    assert score == pytest.approx(np.log(max(paths.values())), rel=1e-12)


@pytest.mark.parametrize("seed", range(8))
def test_expected_counts_match_enumeration(seed):
    hmm, actions, symbols = random_case(seed)
    moves, shows = dense(hmm)
    paths = every_path(hmm, actions, symbols)
    total = sum(paths.values())
    transitions, emissions = np.zeros_like(hmm.weights), np.zeros_like(hmm.emits)
    slips, noisy = np.zeros((STATES, ACTIONS)), np.zeros(STATES)
    for path, probability in paths.items():
        for t, (action, symbol, state) in enumerate(zip(actions, symbols, path, strict=True)):
            share = probability / total / shows[state, symbol]
            own = hmm.emits[state] * (hmm.symbols[state] == symbol)
            emissions[state] += share * (1 - hmm.noise) * own
            noisy[state] += share * hmm.noise / SYMBOLS
            if action != NO_ACTION:
                edge = path[t - 1], action
                share = probability / total / moves[edge][state] * (1 - hmm.jump)
                own = hmm.weights[edge] * (hmm.targets[edge] == state)
                transitions[edge] += share * (1 - hmm.slip) * own
                slips[edge] += share * hmm.slip * (path[t - 1] == state)
    counts = expected_counts(hmm, actions, symbols, prune=0.0)
    for found, expected in zip(counts, (transitions, emissions, slips, noisy), strict=False):
        np.testing.assert_allclose(found, expected, atol=1e-12)


def test_baum_welch_never_lowers_the_likelihood():
    rng = np.random.default_rng(0)
    hmm = Hmm.from_dense(rng.dirichlet(np.ones(4), (4, 2)), rng.dirichlet(np.ones(3), 4))
    actions, symbols = rng.integers(2, size=200), rng.integers(3, size=200)
    scores = []
    for _ in range(15):
        hmm, score = baum_welch(hmm, actions, symbols)
        scores.append(score)
    assert (np.diff(scores) > 0).all()


def test_filter_starts_afresh_after_an_impossible_symbol():
    ring = Hmm.from_tables(np.array([0, 1, 2]), np.array([[1], [2], [0]]))
    path, score = viterbi(ring, np.array([NO_ACTION, 0, 0, 0]), np.array([0, 2, 1, 2]))
    assert path.tolist() == [0, -1, 1, 2]
    assert score == -np.inf
