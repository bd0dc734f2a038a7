"""Baum-Welch with transitions conditioned on the action (section 3.1)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from selfreg_ros.jit import kernel
from selfreg_ros.model.hmm import PRUNE, Hmm, as_sequence, emission, forward, leak, outcome


class Counts(NamedTuple):
    """How often each part of a model is expected to have been used."""

    transitions: np.ndarray  # like Hmm.weights
    emissions: np.ndarray  # like Hmm.emits
    slips: np.ndarray  # (states, actions)
    noisy: np.ndarray  # (states,) observations that were random
    log_likelihood: float


def expected_counts(
    hmm: Hmm, actions: np.ndarray, symbols: np.ndarray, prune: float = PRUNE
) -> Counts:
    """The E step. Counts of several sequences add up, which makes learning incremental."""
    actions, symbols = as_sequence(actions), as_sequence(symbols)
    trellis = forward(hmm, actions, symbols, prune)
    return Counts(*_backward(hmm, actions, symbols, *trellis), trellis.log_likelihood)


def reestimate(hmm: Hmm, counts: Counts, pseudocount: float = 0.0) -> Hmm:
    """The M step for the listed outcomes; a row without counts stays as it was."""

    def normalised(used: np.ndarray, old: np.ndarray) -> np.ndarray:
        used = used + pseudocount * (old > 0)
        total = used @ np.ones((used.shape[-1], 1))
        return np.divide(used, total, out=old.copy(), where=total > 0)

    return hmm._replace(
        weights=normalised(counts.transitions, hmm.weights),
        emits=normalised(counts.emissions, hmm.emits),
    )


def baum_welch(
    hmm: Hmm, actions: np.ndarray, symbols: np.ndarray, pseudocount: float = 0.0
) -> tuple[Hmm, float]:
    """One pass: the better model, and the log likelihood of the one given."""
    counts = expected_counts(hmm, actions, symbols)
    return reestimate(hmm, counts, pseudocount), counts.log_likelihood


@kernel
def _backward(
    hmm: Hmm,
    actions: np.ndarray,
    symbols: np.ndarray,
    starts: np.ndarray,
    states: np.ndarray,
    beliefs: np.ndarray,
    evidence: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    n_states, n_actions, n_slots = hmm.targets.shape
    transitions, emissions = np.zeros(hmm.weights.shape), np.zeros(hmm.emits.shape)
    slips, noisy = np.zeros((n_states, n_actions)), np.zeros(n_states)
    future, ahead = np.ones(len(states)), np.zeros(n_states)
    for step in range(len(symbols) - 1, -1, -1):
        before, begin, end = starts[max(step - 1, 0)], starts[step], starts[step + 1]
        action, anywhere = actions[step], 0.0
        for j in range(begin, end):
            state = states[j]
            likelihood = emission(hmm, state, symbols[step])
            ahead[state] = likelihood * future[j] / evidence[step]
            anywhere += ahead[state]
            share = beliefs[j] * future[j] / likelihood
            noisy[state] += share * hmm.noise / hmm.n_symbols
            for slot in range(hmm.symbols.shape[1]):
                if hmm.symbols[state, slot] == symbols[step]:
                    emissions[state, slot] += share * (1.0 - hmm.noise) * hmm.emits[state, slot]
        if begin == end:
            continue
        for i in range(before, begin):
            state = states[i]
            future[i] = leak(hmm, state, action) * anywhere / n_states
            for slot in range(n_slots + 1):
                target, weight = outcome(hmm, state, action, slot)
                if weight > 0.0:
                    flow = weight * ahead[target]
                    future[i] += flow
                    if slot == n_slots:
                        slips[state, action] += beliefs[i] * flow
                    else:
                        transitions[state, action, slot] += beliefs[i] * flow
        for j in range(begin, end):
            ahead[states[j]] = 0.0
    return transitions, emissions, slips, noisy
