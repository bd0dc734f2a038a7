"""The model as a plain graph, which is what users and scoring read."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from selfreg_ros.jit import inline, kernel
from selfreg_ros.model.hmm import NO_STATE


@dataclass(frozen=True)
class Graph:
    """Successors are row numbers of these arrays; `ids` are what stays stable over time."""

    symbols: np.ndarray  # (states,) -1 where a state shows no one symbol
    successors: np.ndarray  # (states, actions) the likeliest next state, -1 for no idea
    ids: np.ndarray  # (states,)
    tries: np.ndarray  # (states, actions) 0 where the successor is inferred
    provisional: np.ndarray  # (states,) a rival hypothesis may still remove these
    reachable: np.ndarray  # (states,) from where the agent is
    probabilities: np.ndarray  # (states, actions) of `successors`, when the action takes effect
    second_successors: np.ndarray  # (states, actions) another real outcome, or -1
    second_probabilities: np.ndarray  # (states, actions)
    open_ends: np.ndarray  # (states, actions) the agent still wants to try these


@kernel
def reachable(outcomes: np.ndarray, start: int) -> np.ndarray:
    """Which states can be reached, given (states, any number) outcomes."""
    seen, queue = np.zeros(len(outcomes), np.bool_), np.empty(len(outcomes), np.int32)
    seen[start], queue[0] = True, start
    head, tail = 0, 1
    while head < tail:
        for slot in range(outcomes.shape[1]):
            target = outcomes[queue[head], slot]
            if target != NO_STATE and not seen[target]:
                seen[target], queue[tail] = True, target
                tail += 1
        head += 1
    return seen


@inline
def mixed(key: int, value: int) -> int:
    """A 64-bit hash of a hash and one more value."""
    bits = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(value + 2)
    bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9)
    return np.int64(bits ^ (bits >> np.uint64(29)))  # type: ignore[return-value]


def equivalents(symbols: np.ndarray, successors: np.ndarray) -> np.ndarray:
    """For each state of a complete machine, the first that no experiment tells from it."""
    keys, classes, rounds = symbols.astype(np.int64), 0, 1
    while True:
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        if len(first) in (classes, len(keys)):
            return first[inverse]
        keys, classes, rounds = _refine(keys, successors, rounds), len(first), 2 * rounds


@kernel
def _refine(keys: np.ndarray, successors: np.ndarray, rounds: int) -> np.ndarray:
    for _ in range(rounds):
        refined = keys.copy()
        for state in range(len(keys)):
            for action in range(successors.shape[1]):
                refined[state] = mixed(refined[state], keys[successors[state, action]])
        keys = refined
    return keys
