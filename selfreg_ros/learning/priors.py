"""The laws in the form that kernels read: the prior for a transition's first try."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

RULE = np.dtype(
    [
        ("blocked", np.float64),  # chance that the action has no effect at this symbol
        ("repeat", np.float64),  # chance that a new state shows the same symbol again
        ("arrival", np.float64),  # chance that the action leads to this symbol from another
        ("habit", np.float64),  # chance that a change of symbol is to the usual one, by law
        ("usual", np.int64),
        ("sure", np.int64),  # the law needs no further test
    ]
)
WITNESS = np.dtype(
    [
        ("alike", np.int64),  # transitions between well-seen states that show one symbol
        ("unlike", np.int64),
        ("stayed", np.int64),  # steps from a state that was seen rightly, to the same symbol
        ("changed", np.int64),
        ("returned", np.int64),  # of the former, those whose undoer then kept the symbol too
        ("left", np.int64),
    ]
)
MOTION = np.dtype([("shift", np.int64), ("phase", np.int64)])
ACTION = np.dtype(
    [("undoer", np.int64), ("turns", np.int64), ("idleness", np.float64), ("moves", np.float64)]
)


class Priors(NamedTuple):
    rules: np.ndarray  # (symbols, actions) RULE
    motions: np.ndarray  # (phases, actions) MOTION; a pose is a hash that adds up as moves do
    actions: np.ndarray  # (actions,) ACTION
    firm: np.ndarray  # (symbols, actions) WITNESS; under noise, what a chart adds to the tallies
    charted: bool
    n_symbols: int
    noise: float
    slip: float
    bump: float  # chance of no effect where the symbol gives no warning
    sameness: float  # how often a real move leaves the symbol as it was
