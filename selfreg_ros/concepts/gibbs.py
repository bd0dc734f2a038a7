"""Collapsed Gibbs sweeps for flat and multilayered LDA, and inference for new documents.

Words of all modalities share one numbering. Every sweep updates its arrays in place.
"""

from typing import Any

import numpy as np

from selfreg_ros.concepts.simd import draw_topic
from selfreg_ros.jit import kernel

# How far a topic's size may drift before its bound is renewed; also the share of draws rejected.
SLACK = 0.005
# Inference for a document stops when no topic's expected count moves by more than this.
SETTLED = 1e-3
MAX_PASSES = 100


@kernel
def sweep_flat(
    tokens: np.ndarray,
    topics: np.ndarray,
    doc_counts: np.ndarray,
    word_counts: np.ndarray,
    sizes: np.ndarray,
    alpha: float,
    beta: float,
    blocks: tuple[int, ...],
    seed: np.uint64,
    n_sweeps: int,
) -> None:
    """tokens (n, 3): document, word, modality. sizes (modalities, topics): tokens plus prior mass.

    Topic sizes change with every token, which would make each draw wait for the one before. So a
    topic is proposed from an upper bound on 1/size, which seldom changes, and rejection makes the
    draw exact. The processor can then work on several tokens at once.
    """
    n_topics = sizes.shape[1]
    bounds = np.zeros((len(sizes), doc_counts.shape[1]), np.float32)
    bounds[:, :n_topics] = (1 + SLACK) / sizes
    alpha32, beta32 = np.float32(alpha), np.float32(beta)
    for _ in range(n_sweeps):
        for i in range(len(tokens)):
            doc, word = np.uint32(tokens[i, 0]), np.uint32(tokens[i, 1])
            modality, old = np.uint32(tokens[i, 2]), np.uint32(topics[i])
            size = sizes[modality, old] - 1
            sizes[modality, old] = size
            if size * bounds[modality, old] < 1:
                bounds[modality, old] = (1 + SLACK) / size
            while True:
                seed, pick, accept = _two_uniforms(seed)
                drawn = draw_topic(
                    doc_counts, doc, word_counts, word, bounds, modality,
                    old, alpha32, beta32, pick, blocks,
                )  # fmt: skip
                new = np.uint32(min(drawn, n_topics - 1))
                size = sizes[modality, new]
                excess = size * bounds[modality, new]
                if accept * excess < 1:
                    break
            if excess > 1 + 2 * SLACK:
                bounds[modality, new] = (1 + SLACK) / size
            sizes[modality, new] = size + 1
            doc_counts[doc, old] -= 1
            word_counts[word, old] -= 1
            doc_counts[doc, new] += 1
            word_counts[word, new] += 1
            topics[i] = new


@kernel
def sweep_layers(
    tokens: np.ndarray,
    uppers: np.ndarray,
    lowers: np.ndarray,
    spans: np.ndarray,
    doc_counts: np.ndarray,
    links: np.ndarray,
    link_sizes: np.ndarray,
    word_counts: np.ndarray,
    sizes: np.ndarray,
    priors: tuple[float, float, float],
    seed: np.uint64,
    n_sweeps: int,
) -> None:
    """Draw each token's integrated and lower concept together.

    Lower concepts of all layers share one numbering. spans (modalities, 3): a modality's layer,
    and that layer's first and past-the-last concept. links (lower, integrated) counts tokens;
    link_sizes (layers, integrated) and sizes (modalities, lower) include the prior mass.
    """
    alpha, gamma, beta = priors
    emits, upper_odds = np.empty(len(links)), np.empty(links.shape[1])
    for _ in range(n_sweeps):
        for i in range(len(tokens)):
            doc, word, modality = tokens[i, 0], tokens[i, 1], tokens[i, 2]
            layer, first, last = spans[modality, 0], spans[modality, 1], spans[modality, 2]
            upper, lower = uppers[i], lowers[i]
            for change in (-1, 1):
                doc_counts[doc, upper] += change
                links[lower, upper] += change
                link_sizes[layer, upper] += change
                word_counts[word, lower] += change
                sizes[modality, lower] += change
                if change > 0:
                    break
                upper_odds[:] = 0
                for c in range(first, last):
                    emits[c] = (word_counts[word, c] + beta) / sizes[modality, c]
                    for z in range(len(upper_odds)):
                        upper_odds[z] += (links[c, z] + gamma) * emits[c]
                for z in range(len(upper_odds)):
                    upper_odds[z] *= (doc_counts[doc, z] + alpha) / link_sizes[layer, z]
                seed, first_draw, second_draw = _two_uniforms(seed)
                upper = pick_index(upper_odds, 0, len(upper_odds), first_draw)
                for c in range(first, last):
                    emits[c] *= links[c, upper] + gamma
                lower = pick_index(emits, first, last, second_draw)
            uppers[i], lowers[i] = upper, lower


@kernel
def infer(
    starts: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    likelihoods: np.ndarray,
    alpha: float,
    emissions: np.ndarray,
    links: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Expected tokens of each CSR row by integrated and by lower concept, the model being fixed.

    The Gibbs conditional is iterated on expectations (CVB0), so the answer is repeatable.
    likelihoods (words, integrated) = emissions (words, lower) @ links (lower, integrated).
    """
    n_upper = likelihoods.shape[1]
    upper = np.zeros((len(starts) - 1, n_upper))
    lower = np.zeros((len(starts) - 1, len(links)))
    odds = np.empty(n_upper)
    for doc in range(len(upper)):
        first, expected = starts[doc], upper[doc]
        shares = np.zeros((starts[doc + 1] - first, n_upper))
        for done in range(MAX_PASSES):
            moved = 0.0
            for j in range(len(shares)):
                total = 0.0
                for z in range(n_upper):
                    others = max(expected[z] - shares[j, z], 0.0) if done else 0.0
                    odds[z] = (others + alpha) * likelihoods[words[first + j], z]
                    total += odds[z]
                for z in range(n_upper):
                    change = odds[z] / total - shares[j, z]
                    shares[j, z] += change
                    expected[z] += counts[first + j] * change
                    moved = max(moved, counts[first + j] * change)
            if moved < SETTLED:
                break
        for j in range(len(shares)):
            word = words[first + j]
            for c in range(len(links)):
                for z in range(n_upper):
                    through = emissions[word, c] * links[c, z] / likelihoods[word, z]
                    lower[doc, c] += counts[first + j] * shares[j, z] * through
    return upper, lower


@kernel
def pick_index(odds: np.ndarray, first: int, last: int, uniform: float) -> int:
    """Draw an index in [first, last) in proportion to its odds."""
    total = 0.0
    for k in range(first, last):
        total += odds[k]
    total *= uniform
    for k in range(first, last - 1):
        total -= odds[k]
        if total < 0:
            return k
    return last - 1


@kernel
def _two_uniforms(seed: np.uint64) -> tuple[np.uint64, Any, Any]:
    """One step of SplitMix64, cut into two 24-bit float32 fractions in [0, 1)."""
    seed += np.uint64(0x9E3779B97F4A7C15)
    bits = (seed ^ (seed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    unit = np.float32(2.0**-24)
    high, low = np.int32(bits >> np.uint64(40)), np.int32(bits & np.uint64(0xFFFFFF))
    return seed, np.float32(high) * unit, np.float32(low) * unit
