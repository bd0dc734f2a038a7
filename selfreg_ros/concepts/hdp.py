"""An action-conditioned HDP-HMM (section 2.4), which finds its own number of states."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import gammaln

from selfreg_ros.concepts.corpus import check_count, normalised, tally
from selfreg_ros.concepts.gibbs import pick_index
from selfreg_ros.errors import InputError
from selfreg_ros.jit import kernel

MAX_STATES = 256
MAX_TABLE = 50_000_000  # entries of the transition, emission or message table
TINY = 1e-100  # keeps a sampled probability from rounding to zero
FREE_SHARE = 0.25  # of the run passes before any merging, so that look-alikes can come apart
MERGE_EVERY = 10  # sweeps; by sampling alone, twin states take thousands of sweeps to join


@dataclass(eq=False)
class HDPHMM:
    """Blocked Gibbs sampling of the weak-limit approximation, with room for `max_states`.

    `alpha` is how closely each transition row follows the shared weights of the states, `gamma`
    how readily those spread over more states, and `beta` the prior of a state's symbols.

    After `fit`: `n_states_`, `states_` (the state at every step, episodes joined), `transitions_`
    (states, actions, states) and `emissions_` (states, symbols), from the most probable sample.
    """

    max_states: int = 30
    alpha: float = 1.0
    gamma: float = 1.0
    beta: float = 0.2
    n_sweeps: int = 400
    random_state: int | None = None

    def fit(self, episodes: Sequence[tuple[Any, Any]]) -> "HDPHMM":
        """Each episode is (symbols (T,), actions (T-1,)), both numbered from 0."""
        check_count("max_states", self.max_states, MAX_STATES)
        check_count("n_sweeps", self.n_sweeps, 10**9)
        if not all(0 < prior < np.inf for prior in (self.alpha, self.gamma, self.beta)):
            raise InputError("alpha, gamma and beta must be above 0")
        self._symbols, self._before = _joined(episodes)
        self._sizes = int(self._before.max(initial=0)) + 1, int(self._symbols.max()) + 1
        longest = max(len(self._symbols), self._sizes[0] * self.max_states, self._sizes[1])
        if longest * self.max_states > MAX_TABLE:
            raise InputError("too many steps, actions or symbols for this max_states")
        rng = np.random.default_rng(self.random_state)
        states = self._first_states(rng)
        weights, best = np.full(self.max_states, 1 / self.max_states), (-np.inf, states)
        for left in reversed(range(self.n_sweeps)):
            moves, emitted = self._counts(states, self.max_states)
            weights = self._draw_weights(moves, weights, rng)
            model = (
                _dirichlet(moves + self.alpha * weights, rng),
                _dirichlet(emitted + self.beta, rng),
            )
            states = _draw_path(
                self._symbols, self._before, weights, *model, rng.random(len(states))
            )
            if left % MERGE_EVERY == 0 and left <= (1 - FREE_SHARE) * self.n_sweeps:
                states, evidence = self._merged(states)
                best = max(best, (evidence, states), key=lambda sample: sample[0])
        used, self.states_ = np.unique(best[1], return_inverse=True)
        self.n_states_ = len(used)
        moves, emitted = self._counts(self.states_, self.n_states_)
        self.transitions_ = normalised(moves + self.alpha * normalised(emitted.sum(axis=1)))
        self.emissions_ = normalised(emitted + self.beta)
        return self

    def _first_states(self, rng: np.random.Generator) -> np.ndarray:
        """Share the states out among the symbols, so that look-alikes can come apart."""
        used, symbols = np.unique(self._symbols, return_inverse=True)
        clones = rng.integers(max(1, self.max_states // len(used)), size=len(symbols))
        return (symbols + clones * len(used)) % self.max_states

    def _counts(self, states: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
        n_actions, n_symbols = self._sizes
        later = np.flatnonzero(self._before >= 0)
        rows = states[later - 1] * n_actions + self._before[later]
        moves = tally(rows, states[later], (n * n_actions, n)).reshape(n, n_actions, n)
        return moves, tally(states, self._symbols, (n, n_symbols))

    def _draw_weights(
        self, moves: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Seat each row's transitions in a Chinese restaurant; the tables inform the weights."""
        counts, targets = moves[moves > 0], np.nonzero(moves)[2]
        earlier = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        targets = np.repeat(targets, counts)
        mass = self.alpha * weights[targets]
        opens_table = rng.random(len(mass)) * (mass + earlier) < mass
        tables = np.bincount(targets[opens_table], minlength=self.max_states)
        return _dirichlet(tables + self.gamma / self.max_states, rng)

    def _merged(self, states: np.ndarray) -> tuple[np.ndarray, float]:
        """Join like states pair by pair, down to one, and keep the most probable stage."""
        used, states = np.unique(states, return_inverse=True)
        counts, labels = self._counts(states, len(used)), np.arange(len(used))
        best, best_labels = self._evidence(*counts), labels
        for left in range(len(used), 1, -1):
            moves, emitted = counts
            shows, leads = (
                np.sqrt(normalised(t.reshape(left, -1) + TINY)) for t in (emitted, moves)
            )
            likeness = shows @ shows.T * (1 + leads @ leads.T) - 3 * np.eye(left)
            options = []
            for gone, kept in enumerate(likeness.argmax(axis=1)):
                into = np.delete(np.eye(left), gone, axis=1)
                into[gone] = into[kept]
                joined = np.tensordot(into.T, moves @ into, 1), into.T @ emitted
                options.append((self._evidence(*joined), joined, into))
            evidence, counts, into = max(options, key=lambda option: option[0])
            labels = into.argmax(axis=1)[labels]
            if evidence > best:
                best, best_labels = evidence, labels
        return best_labels[states], best

    def _evidence(self, moves: np.ndarray, emitted: np.ndarray) -> float:
        """Log probability of states and symbols, the shared weights set to the states' shares."""
        total = 0.0
        shared = self.alpha * normalised(emitted.sum(axis=1))
        for counts, prior in (moves, shared), (emitted, np.full(emitted.shape[1], self.beta)):
            total += (gammaln(counts + prior) - gammaln(prior)).sum()
            total -= (gammaln(counts.sum(axis=-1) + prior.sum()) - gammaln(prior.sum())).sum()
        return total


def _joined(episodes: Sequence[tuple[Any, Any]]) -> tuple[np.ndarray, np.ndarray]:
    """All symbols, and the action before each, or -1 at the start of an episode."""
    symbols, before = [], []
    for number, (seen, done) in enumerate(episodes):
        seen, done = np.asarray(seen), np.asarray(done)
        if seen.ndim != 1 or done.shape != (len(seen) - 1,):
            raise InputError(f"episode {number}: expected T symbols and T-1 actions")
        both = np.append(seen, done)
        if both.dtype.kind not in "iuf" or not np.all((both >= 0) & (both % 1 == 0)):
            raise InputError(f"episode {number}: symbols and actions are whole numbers from 0")
        symbols.append(seen)
        before.append(np.append(-1, done))
    if not symbols:
        raise InputError("there are no episodes to fit")
    return np.concatenate(symbols).astype(np.intp), np.concatenate(before).astype(np.intp)


def _dirichlet(concentrations: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return normalised(rng.standard_gamma(concentrations) + TINY)


@kernel
def _draw_path(
    symbols: np.ndarray,
    before: np.ndarray,
    start: np.ndarray,
    transitions: np.ndarray,
    emissions: np.ndarray,
    uniforms: np.ndarray,
) -> np.ndarray:
    """Filter forwards, then sample the states backwards. Sampled models are dense."""
    n = len(start)
    beliefs = np.zeros((len(symbols), n))
    for t in range(len(symbols)):
        for i in range(n):
            if before[t] < 0:
                beliefs[t, i] = start[i]
            else:
                weight = beliefs[t - 1, i]
                for j in range(n):
                    beliefs[t, j] += weight * transitions[i, before[t], j]
        total = 0.0
        for j in range(n):
            beliefs[t, j] *= emissions[j, symbols[t]]
            total += beliefs[t, j]
        for j in range(n):
            beliefs[t, j] = max(beliefs[t, j] / total, TINY)
    path = np.empty(len(symbols), np.intp)
    for t in range(len(symbols) - 1, -1, -1):
        if t + 1 < len(symbols) and before[t + 1] >= 0:
            for i in range(n):
                beliefs[t, i] *= transitions[i, before[t + 1], path[t + 1]]
        path[t] = pick_index(beliefs[t], 0, n, uniforms[t])
    return path
