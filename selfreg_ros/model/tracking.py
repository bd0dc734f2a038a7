"""The forward filter for a model that may be incomplete: the agent can be outside it."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import kernel
from selfreg_ros.model.hmm import NO_ACTION, Hmm, observe, predict
from selfreg_ros.model.messages import NOWHERE, Belief
from selfreg_ros.model.model import JUMP, Model
from selfreg_ros.model.rows import grown

TRACKED = 256  # states in a belief; more than these together say "lost" just as well
DOUBT = 0.1  # a belief within this of certain makes a prediction that can be surprised
NEGLIGIBLE = 1e-4  # share of a belief below which a state is dropped


class Tracker:
    def __init__(self) -> None:
        self._mass, self._live = np.zeros(0), np.zeros(0, np.int32)

    def follow(
        self, model: Model, belief: Belief, actions: np.ndarray, symbols: np.ndarray
    ) -> tuple[Belief, bool]:
        """The belief after some steps, and whether the model ruled the last one out."""
        outlook = model.outlook
        if outlook.size == 0:
            return NOWHERE, False
        if outlook.size > len(self._mass):
            self._mass, self._live = (grown(a, outlook.size) for a in (self._mass, self._live))
        rows, weights, surprised = _follow(
            model.hmm(), *belief, actions, symbols, outlook.novelty, outlook.charted,
            self._mass, self._live,
        )  # fmt: skip
        return Belief(rows, weights), surprised


@kernel
def _follow(
    hmm: Hmm,
    rows: np.ndarray,
    weights: np.ndarray,
    actions: np.ndarray,
    symbols: np.ndarray,
    novelty: float,
    charted: bool,
    mass: np.ndarray,
    live: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, bool]:
    surprised = False
    for step in range(len(symbols)):
        action = actions[step]
        count, leaked = predict(hmm, rows, weights, 0, len(rows), action, mass, live)
        leaked += max(0.0, 1.0 - weights.sum())
        beyond_the_chart = charted and len(rows) > 0 and action != NO_ACTION and leaked > 10 * JUMP
        outside = leaked * (1.0 if beyond_the_chart else novelty)
        count, total = observe(hmm, symbols[step], count, leaked - outside, NEGLIGIBLE, mass, live)
        evidence = total + outside / hmm.n_symbols
        confident = len(rows) > 0 and weights[0] > 1.0 - DOUBT and leaked < DOUBT and hmm.noise == 0
        surprised = evidence <= (DOUBT / 2 if confident else 10 * JUMP)
        rows, weights = live[:count].copy(), np.empty(count)
        for i in range(count):
            weights[i], mass[rows[i]] = mass[rows[i]] / evidence, 0.0
        if count > 1:
            order = np.argsort(-weights, kind="mergesort")[:TRACKED]
            rows, weights = rows[order], weights[order]
    return rows, weights, surprised
