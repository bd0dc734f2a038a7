"""The paper's batch learner: a fully connected HMM, with split and merge (appendix D).

The agent's Baum-Welch is built for a few outcomes a row. With every state linked to every other,
whole-row arithmetic is many times quicker, so this baseline has its own.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from selfreg_ros.jit import kernel

PURE, PRESENT = 0.9, 0.1  # appendix D's thresholds for splitting
NOTABLE = 0.1  # a transition's probability that appendix D would not ignore
FLOOR = 1e-7  # keeps every transition possible, and float32 clear of subnormal numbers
USED = 1.0  # expected visits below which a state or a transition is left out
CONVERGED = 1e-5  # gain in log likelihood a step
MOST_PASSES = 150  # of Baum-Welch in one round
MOST_ROUNDS = 12  # split and merge can undo each other for ever


class Tallies(NamedTuple):
    """A model as expected counts, which add up when states merge."""

    transitions: np.ndarray  # (actions, states, states)
    emissions: np.ndarray  # (states, symbols)


def random_model(n_states: int, n_actions: int, n_symbols: int, seed: int) -> Tallies:
    rng = np.random.default_rng(seed)
    shapes = (n_actions, n_states, n_states), (n_states, n_symbols)
    return Tallies(*(rng.exponential(size=shape) for shape in shapes))


def recount(
    model: Tallies, actions: np.ndarray, symbols: np.ndarray
) -> tuple[Tallies, np.ndarray, float]:
    """One pass, where action k came between symbols k and k + 1.

    Returns the new counts, the (steps, states) posteriors and the old model's log likelihood.
    """
    moves, shows = (np.maximum(_shares(part), FLOOR).astype(np.float32) for part in model)
    shows = np.ascontiguousarray(shows.T)
    back = np.ascontiguousarray(moves.transpose(0, 2, 1))
    past, evidence = _sweep(moves, shows, actions, symbols)
    future = _sweep(back, shows, actions[::-1].copy(), symbols[::-1].copy())[0][::-1]
    posteriors = past * future / shows[symbols]  # each sweep has counted the step's own symbol
    totals = posteriors.sum(axis=1)
    posteriors /= totals[:, None]
    ahead = future[1:] / (totals * evidence)[1:, None]
    flows = [past[:-1][actions == a].T @ ahead[actions == a] for a in range(len(moves))]
    seen = np.eye(len(shows), dtype=np.float32)[symbols]
    counts = Tallies(moves * np.array(flows), posteriors.T @ seen)
    return counts, posteriors, float(np.log(evidence, dtype=float).sum())


def converge(model: Tallies, actions: np.ndarray, symbols: np.ndarray) -> Tallies:
    before = -np.inf
    for _ in range(MOST_PASSES):
        model, _, likelihood = recount(model, actions, symbols)
        if likelihood - before < CONVERGED * len(symbols):
            break
        before = likelihood
    return model


def split_and_merge(model: Tallies, actions: np.ndarray, symbols: np.ndarray) -> Tallies:
    """Alternate with Baum-Welch, from a converged model, until nothing is split or merged."""
    for _ in range(MOST_ROUNDS):
        parted = split(model)
        joined = merge(parted)
        if len(model.emissions) == len(parted.emissions) == len(joined.emissions):
            break
        model = converge(joined, actions, symbols)
    return model


def split(model: Tallies) -> Tallies:
    """Give each symbol of a state with mixed symbols its own state, and drop unused states."""
    shows = _shares(model.emissions)
    likeliest = shows.argmax(axis=1)[:, None] == np.arange(shows.shape[1])
    mixed = shows.max(axis=1, keepdims=True) <= PURE
    used = model.emissions.sum(axis=1, keepdims=True) >= USED
    owned = (likeliest | mixed & (shows >= PRESENT)) & used
    parents, symbols = np.nonzero(owned)
    portions = _shares(shows * owned)[parents, symbols]
    transitions = model.transitions[:, parents][:, :, parents] * np.outer(portions, portions)
    emissions = np.eye(shows.shape[1])[symbols] * model.emissions[parents, symbols, None]
    return Tallies(transitions, emissions)


def merge(model: Tallies) -> Tallies:
    """Join states of one symbol that one action leads to from one state, or from to one state."""
    from scipy.sparse.csgraph import connected_components

    links = ((_shares(model.transitions) >= NOTABLE) & (model.transitions >= USED)).astype(float)
    reverse = links.transpose(0, 2, 1)
    related = (links @ reverse + reverse @ links).any(axis=0)
    symbols = model.emissions.argmax(axis=1)
    count, groups = connected_components(related & (symbols[:, None] == symbols))
    members = np.eye(count)[groups]
    return Tallies(members.T @ model.transitions @ members, members.T @ model.emissions)


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-30)


@kernel
def _sweep(
    moves: np.ndarray, shows: np.ndarray, actions: np.ndarray, symbols: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The filter's (steps, states) beliefs, and the (steps,) sums that they were divided by."""
    n_states = shows.shape[1]
    beliefs = np.zeros((len(symbols), n_states), np.float32)
    evidence = np.empty(len(symbols), np.float32)
    beliefs[0] = 1 / n_states
    for step in range(len(symbols)):
        belief = beliefs[step]
        for source in range(n_states if step else 0):
            weight = beliefs[step - 1, source]
            if weight > FLOOR * FLOOR**0.25:  # less adds nothing beside the floor
                row = moves[actions[step - 1], source]
                for target in range(n_states):
                    belief[target] += weight * row[target]
        belief *= shows[symbols[step]]
        evidence[step] = belief.sum()
        belief /= evidence[step]
    return beliefs, evidence
