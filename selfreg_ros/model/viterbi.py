"""The likeliest state sequence (section 3.2)."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import kernel
from selfreg_ros.model.hmm import (
    NO_STATE,
    PRUNE,
    Hmm,
    as_sequence,
    emission,
    forward,
    leak,
    outcome,
)


def viterbi(
    hmm: Hmm, actions: np.ndarray, symbols: np.ndarray, prune: float = PRUNE
) -> tuple[np.ndarray, float]:
    """The (steps,) states, NO_STATE where a symbol was impossible, and their log probability."""
    actions, symbols = as_sequence(actions), as_sequence(symbols)
    trellis = forward(hmm, actions, symbols, prune)
    path, score = _viterbi(hmm, actions, symbols, trellis.starts, trellis.states)
    return path, score if trellis.evidence.all() else -np.inf


@kernel
def _viterbi(
    hmm: Hmm, actions: np.ndarray, symbols: np.ndarray, starts: np.ndarray, states: np.ndarray
) -> tuple[np.ndarray, float]:
    n_states = len(hmm.targets)
    scores, parents = np.zeros(len(states)), np.full(len(states), -1)
    place, mass = np.full(n_states, -1), np.zeros(n_states)
    log_probability = 0.0
    for step in range(len(symbols)):
        before, begin, end = starts[max(step - 1, 0)], starts[step], starts[step + 1]
        for j in range(begin, end):
            place[states[j]] = j
        anywhere, source = (1.0 / n_states if before == begin else 0.0), -1
        for i in range(before, begin):
            spread = leak(hmm, states[i], actions[step]) / n_states
            if scores[i] * spread > anywhere:
                anywhere, source = scores[i] * spread, i
            # Two slots may name one target, so they are summed before they are compared.
            for comparing in range(2):
                for slot in range(hmm.targets.shape[2] + 1):
                    target, weight = outcome(hmm, states[i], actions[step], slot)
                    if weight == 0.0 or place[target] < begin:
                        continue
                    if comparing:
                        score, j = scores[i] * (mass[target] + spread), place[target]
                        mass[target] = 0.0
                        if score > scores[j]:
                            scores[j], parents[j] = score, i
                    else:
                        mass[target] += weight
        top = 0.0
        for j in range(begin, end):
            if anywhere > scores[j]:
                scores[j], parents[j] = anywhere, source
            scores[j] *= emission(hmm, states[j], symbols[step])
            top = max(top, scores[j])
        if top > 0.0:
            log_probability += np.log(top)
            for j in range(begin, end):
                scores[j] /= top
    path, j = np.full(len(symbols), NO_STATE, np.int32), -1
    for step in range(len(symbols) - 1, -1, -1):
        if j < 0 and starts[step] < starts[step + 1]:
            j = starts[step] + np.argmax(scores[starts[step] : starts[step + 1]])
        if j >= 0:
            path[step], j = states[j], parents[j]
    return path, log_probability
