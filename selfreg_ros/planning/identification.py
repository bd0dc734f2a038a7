"""The action that is expected to lower the entropy most (section 3.4 and appendix C)."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import kernel
from selfreg_ros.model.graph import mixed
from selfreg_ros.model.hmm import NO_STATE
from selfreg_ros.model.model import Model
from selfreg_ros.model.separation import separating_word

CANDIDATES = 48  # likeliest states that are considered
WORDS = 200  # words that are compared; this limits the depth
ENOUGH = 0.25  # share of the entropy; a depth at which a word removes this much ends the search


def identify(model: Model, rng: np.random.Generator) -> int:
    rows, weights = (part[:CANDIDATES] for part in model.belief)
    order = rng.permutation(model.n_actions)  # breaks ties, so that repeated tests differ
    action = _most_telling(model.symbols, model.targets, rows, weights, order)
    if action < 0 and len(rows) > 1:
        word = separating_word(model.symbols, model.targets, int(rows[0]), int(rows[1]))
        action = word[0] if len(word) else action
    return int(action if action >= 0 else order[0])


@kernel
def _most_telling(
    symbols: np.ndarray,
    targets: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
) -> int:
    """The first action of the best short word, or -1 if none tells anything.

    What a word is expected to tell is the entropy of the symbols that it may show. The last
    candidate is "outside the model", and looks like any candidate that meets an open end.
    """
    count = len(rows) + 1
    shares = np.append(weights, max(0.0, 1.0 - weights.sum()))
    most = _entropy_of_groups(np.arange(count), shares)
    places = np.full((WORDS + len(order), count), NO_STATE, np.int32)
    shown, firsts = np.zeros(places.shape, np.int64), np.zeros(len(places), np.int64)
    places[0, :-1] = rows
    best, gain, head, tail, depth_end = -1, 1e-9, 0, 1, 1
    while head < tail <= WORDS:
        for action in order:
            moved = False
            for i in range(count):
                place = places[head, i]
                target = NO_STATE if place == NO_STATE else targets[place, action, 0]
                places[tail, i], shown[tail, i] = target, shown[head, i]
                if target != NO_STATE:
                    shown[tail, i] = mixed(shown[head, i], symbols[target, 0])
                    moved |= target != place
            if moved:  # a word of self-loops would only confirm itself
                firsts[tail] = action if head == 0 else firsts[head]
                told = _entropy_of_groups(shown[tail], shares)
                if told > gain * (1.0 + 1e-6):
                    best, gain = firsts[tail], told
                tail += 1
        head += 1
        if head == depth_end:
            if gain >= ENOUGH * most:
                break
            depth_end = tail
    return best


@kernel
def _entropy_of_groups(keys: np.ndarray, shares: np.ndarray) -> float:
    total = 0.0
    for i in range(len(keys)):
        group = 0.0
        for j in range(len(keys)):
            group += shares[j] * (keys[j] == keys[i])
        if shares[i] > 0.0:
            total -= shares[i] * np.log2(group)
    return total
