"""Words that tell two states apart."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import kernel, widen
from selfreg_ros.model.hmm import NO_STATE

PAIRS = 20_000  # pairs of states searched before two states are taken to be the same


@kernel
def separating_word(
    symbols: np.ndarray, targets: np.ndarray, first: int, second: int
) -> np.ndarray:
    """The shortest actions after which the two show different symbols; empty if none is known.

    `symbols` and `targets` are laid out as in an Hmm; only their first slots count.
    """
    pairs = [(widen(first), widen(second), -1, -1)]  # with the parent and its action
    seen = {first * len(symbols) + second}
    head = 0
    while head < min(len(pairs), PAIRS):
        one, other = pairs[head][:2]
        for action in range(targets.shape[1]):
            left, right = widen(targets[one, action, 0]), widen(targets[other, action, 0])
            if left in (right, NO_STATE) or right == NO_STATE:
                continue
            if symbols[left, 0] != symbols[right, 0]:
                word = [action]
                while head > 0:
                    word.append(pairs[head][3])
                    head = pairs[head][2]
                return np.array(word[::-1], np.int32)
            if left * len(symbols) + right not in seen:
                seen.add(left * len(symbols) + right)
                pairs.append((left, right, head, action))
        head += 1
    return np.zeros(0, np.int32)
