"""Both samplers against the posterior of a corpus that is small enough to enumerate."""

from itertools import product
from math import lgamma

import numpy as np
import pytest

from selfreg_ros.concepts.corpus import Corpus
from selfreg_ros.concepts.gibbs import pick_index
from selfreg_ros.concepts.lda import FlatChain
from selfreg_ros.concepts.mmlda import LayeredChain

ALPHA, GAMMA, BETA = 0.5, 0.3, 0.4


def urn_log_probability(draws):
    """draws: (urn, colour, number of colours, prior), by Polya's urn one ball at a time."""
    seen, total = [], 0.0
    for urn, colour, n_colours, prior in draws:
        earlier = [c for u, c in seen if u == urn]
        total += np.log((earlier.count(colour) + prior) / (len(earlier) + n_colours * prior))
        seen.append((urn, colour))
    return total


def assert_visits_match(chain, read, log_joint, n_samples):
    exact = np.exp(list(log_joint.values()))
    exact /= exact.sum()
    visits = dict.fromkeys(log_joint, 0)
    for _ in range(n_samples):
        chain.sweep(8)
        visits[read()] += 1
    expected = exact * n_samples
    chi_square = ((np.array(list(visits.values())) - expected) ** 2 / expected).sum()
    assert chi_square < len(exact) + 4.5 * np.sqrt(2 * len(exact))


def test_the_urn_is_the_dirichlet_multinomial():
    closed = lgamma(2.5) + lgamma(1.5) - 2 * lgamma(0.5) - lgamma(4) + lgamma(1)
    assert urn_log_probability([(0, c, 2, 0.5) for c in (0, 1, 0)]) == pytest.approx(closed)


@pytest.mark.parametrize(
    ("counts", "n_topics"),
    [
        ({"a": [[2, 0], [0, 1]], "b": [[0, 0, 1], [1, 0, 0]]}, 3),
        ({"a": [[1, 1]]}, 20),  # wider than one register, with padding
    ],
)
def test_flat_sampler_visits_the_exact_posterior(counts, n_topics):
    corpus = Corpus(counts)
    chain = FlatChain(corpus, n_topics, ALPHA, BETA, np.random.default_rng(0))
    widths = list(corpus.widths.values())
    log_joint = {}
    for topics in product(range(n_topics), repeat=len(chain.tokens)):
        draws = []
        for (doc, word, modality), topic in zip(chain.tokens.tolist(), topics, strict=True):
            draws.append((doc, topic, n_topics, ALPHA))
            draws.append(((modality, topic), word, widths[modality], BETA))
        log_joint[topics] = urn_log_probability(draws)
    assert_visits_match(chain, lambda: tuple(chain.topics.tolist()), log_joint, 40_000)


def test_layered_sampler_visits_the_exact_posterior():
    corpus = Corpus({"a": [[1, 0], [0, 1]], "b": [[0, 0, 1], [0, 0, 0]], "c": [[0, 0], [1, 0]]})
    layer_of, n_lower, widths = [0, 0, 1], [2, 3], [2, 3, 2]
    start = np.zeros(2, int), np.zeros((2, 2), int)
    priors, rng = (ALPHA, GAMMA, BETA), np.random.default_rng(0)
    chain = LayeredChain(corpus, np.array(layer_of), 2, np.array(n_lower), start, priors, rng)
    tokens = chain.tokens.tolist()
    choices = [[(0, 1), (2, 3, 4)][layer_of[modality]] for _, _, modality in tokens]
    log_joint = {}
    for uppers, lowers in product(product(range(2), repeat=len(tokens)), product(*choices)):
        draws = []
        for (doc, word, modality), upper, lower in zip(tokens, uppers, lowers, strict=True):
            layer = layer_of[modality]
            draws.append((doc, upper, 2, ALPHA))
            draws.append((("link", layer, upper), lower, n_lower[layer], GAMMA))
            draws.append((("word", modality, lower), word, widths[modality], BETA))
        log_joint[uppers + lowers] = urn_log_probability(draws)

    def read():
        return tuple(chain.uppers.tolist() + chain.lowers.tolist())

    assert_visits_match(chain, read, log_joint, 40_000)


def test_pick_index_keeps_to_its_span():
    odds = np.array([9.0, 1.0, 0.0, 3.0, 9.0])
    assert [pick_index(odds, 1, 4, u) for u in (0.0, 0.24, 0.26, 0.999)] == [1, 1, 3, 3]
