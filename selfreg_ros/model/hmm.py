"""A sparse action-conditioned hidden Markov model and its forward filter (section 3.1).

A sequence is two int32 arrays of equal length: `symbols[t]` was seen after `actions[t]`, and
`actions[t]` is NO_ACTION where an episode starts, with every state equally likely.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from selfreg_ros.jit import inline, kernel

NO_ACTION = -1
NO_STATE = -1
PRUNE = 1e-6  # states this much less likely than all the others together are dropped


class Hmm(NamedTuple):
    """Each row lists a few outcomes; the probability that it leaves over is spread evenly."""

    targets: np.ndarray  # (states, actions, outcomes) int32, NO_STATE in an empty slot
    weights: np.ndarray  # (states, actions, outcomes) float64
    symbols: np.ndarray  # (states, slots) int32
    emits: np.ndarray  # (states, slots) float64
    n_symbols: int
    noise: float = 0.0  # share of observations that are random
    slip: float = 0.0  # share of actions that have no effect
    jump: float = 0.0  # share of steps that end anywhere at all

    @classmethod
    def from_dense(cls, transitions: np.ndarray, emissions: np.ndarray) -> Hmm:
        """From (states, actions, states) and (states, symbols) probabilities."""
        targets = np.indices(transitions.shape, np.int32)[-1]
        symbols = np.indices(emissions.shape, np.int32)[-1]
        weights, emits = (np.ascontiguousarray(p, np.float64) for p in (transitions, emissions))
        return cls(targets, weights, symbols, emits, emissions.shape[1])

    @classmethod
    def from_tables(cls, symbols: np.ndarray, successors: np.ndarray) -> Hmm:
        """From a deterministic machine: (states,) symbols and (states, actions) successors."""
        targets = np.array(successors, np.int32)[..., None].copy()
        shown = np.array(symbols, np.int32)[:, None].copy()
        weights = (targets != NO_STATE).astype(np.float64)
        return cls(targets, weights, shown, np.ones(shown.shape), len(np.unique(shown)))


class Trellis(NamedTuple):
    """The forward pass. Step t's live states are `states[starts[t]:starts[t + 1]]`."""

    starts: np.ndarray  # (steps + 1,)
    states: np.ndarray
    beliefs: np.ndarray  # beside `states`; each step's sum to 1
    evidence: np.ndarray  # (steps,) probability of each symbol given those before it

    @property
    def log_likelihood(self) -> float:
        with np.errstate(divide="ignore"):
            return float(np.log(self.evidence).sum())

    def belief(self, step: int, n_states: int) -> np.ndarray:
        """The (states,) distribution after a step."""
        step = range(len(self.evidence))[step]
        live = slice(self.starts[step], self.starts[step + 1])
        return np.bincount(self.states[live], self.beliefs[live], n_states)


def forward(hmm: Hmm, actions: np.ndarray, symbols: np.ndarray, prune: float = PRUNE) -> Trellis:
    """Filter a sequence. After an impossible symbol the filter starts afresh."""
    return Trellis(*_forward(hmm, as_sequence(actions), as_sequence(symbols), prune))


def as_sequence(values: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(values, np.int32)


@inline
def emission(hmm: Hmm, state: int, symbol: int) -> float:
    own, listed = 0.0, 0.0
    for slot in range(hmm.symbols.shape[1]):
        listed += hmm.emits[state, slot]
        if hmm.symbols[state, slot] == symbol:
            own += hmm.emits[state, slot]
    honest = 1.0 - hmm.noise
    return honest * own + max(0.0, 1.0 - honest * listed) / hmm.n_symbols


@inline
def leak(hmm: Hmm, state: int, action: int) -> float:
    """The probability that a step ends in a state drawn evenly from all."""
    if action == NO_ACTION:
        return 1.0
    listed = 0.0
    for slot in range(hmm.targets.shape[2]):
        listed += hmm.weights[state, action, slot]
    return hmm.jump + (1.0 - hmm.jump) * (1.0 - hmm.slip) * max(0.0, 1.0 - listed)


@inline
def outcome(hmm: Hmm, state: int, action: int, slot: int) -> tuple[int, float]:
    """A step's target and probability; the slot after the last stands for a slip."""
    if action == NO_ACTION:
        return NO_STATE, 0.0
    if slot == hmm.targets.shape[2]:
        return state, (1.0 - hmm.jump) * hmm.slip
    weight = hmm.weights[state, action, slot]
    return hmm.targets[state, action, slot], (1.0 - hmm.jump) * (1.0 - hmm.slip) * weight


@inline
def predict(
    hmm: Hmm,
    states: np.ndarray,
    beliefs: np.ndarray,
    begin: int,
    end: int,
    action: int,
    mass: np.ndarray,
    live: np.ndarray,
) -> tuple[int, float]:
    """Add a belief's successors to the zeroed `mass`, listing them in `live`.

    Returns how many there are, and the probability that leaked.
    """
    count, leaked = 0, 0.0
    for i in range(begin, end):
        leaked += beliefs[i] * leak(hmm, states[i], action)
        for slot in range(hmm.targets.shape[2] + 1):
            target, weight = outcome(hmm, states[i], action, slot)
            if weight * beliefs[i] > 0.0:
                if mass[target] == 0.0:
                    live[count] = target
                    count += 1
                mass[target] += weight * beliefs[i]
    return count, leaked


@inline
def observe(
    hmm: Hmm,
    symbol: int,
    count: int,
    leaked: float,
    prune: float,
    mass: np.ndarray,
    live: np.ndarray,
) -> tuple[int, float]:
    """Weigh what `predict` left by a symbol and prune it. Returns its count and total."""
    n_states = len(hmm.targets)
    total = 0.0
    for i in range(count):
        mass[live[i]] *= emission(hmm, live[i], symbol)
        total += mass[live[i]]
    if leaked > prune * total * n_states:  # otherwise no state is worth the scan
        count = n_states
        for state in range(n_states):
            share = leaked / n_states * emission(hmm, state, symbol)
            live[state] = state
            mass[state] += share
            total += share
    kept, floor, total = 0, prune * total, 0.0
    for i in range(count):
        state = live[i]
        if mass[state] > floor:
            live[kept] = state
            total += mass[state]
            kept += 1
        else:
            mass[state] = 0.0
    return kept, total


@kernel
def _forward(
    hmm: Hmm, actions: np.ndarray, symbols: np.ndarray, prune: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    n_states, n_steps = len(hmm.targets), len(symbols)
    starts, evidence = np.zeros(n_steps + 1, np.int64), np.zeros(n_steps)
    states = np.empty(4 * n_steps + 2 * n_states, np.int32)
    beliefs = np.empty(len(states))
    mass, live = np.zeros(n_states), np.empty(n_states, np.int32)
    step = 0
    while step < n_steps:
        while step < n_steps and starts[step] + n_states <= len(states):
            begin, end = starts[max(step - 1, 0)], starts[step]
            count, leaked = predict(hmm, states, beliefs, begin, end, actions[step], mass, live)
            if begin == end:
                leaked = 1.0
            count, total = observe(hmm, symbols[step], count, leaked, prune, mass, live)
            for i in range(count):
                states[end + i], beliefs[end + i] = live[i], mass[live[i]] / total
                mass[live[i]] = 0.0
            starts[step + 1], evidence[step] = end + count, total
            step += 1
        if step < n_steps:
            states, beliefs = np.concatenate((states, states)), np.concatenate((beliefs, beliefs))
    return starts, states[: starts[-1]], beliefs[: starts[-1]], evidence
