"""What the learner publishes about each state and each of its transitions."""

from __future__ import annotations

import numpy as np

STATE = np.dtype([(name, np.int32) for name in ("id", "symbol", "flags")])
EDGE = np.dtype(
    [
        ("target", np.int32),  # the likeliest successor's row
        ("share", np.int32),  # its probability, out of CERTAIN
        ("second", np.int32),  # another real outcome
        ("second_share", np.int32),
        ("tries", np.int32),
        ("need", np.int32),  # why the transition is an open end
        ("lookalike", np.int32),  # a state that the target has still to be told from
    ]
)
CERTAIN = 10_000

# Flags of a state.
PROVISIONAL = 1
ANY_SYMBOL = 2  # its symbol is undecided, or really is random

# Kinds of open end, most urgent first: explore first, verify later.
EXPLORE = 0
CONFIRM = 1
VERIFY = 2
SETTLED = 3


def grown(array: np.ndarray, size: int) -> np.ndarray:
    """The array itself if it has `size` rows, else a zero-padded copy with room to spare."""
    if size <= len(array):
        return array
    larger = np.zeros((size + size // 2, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def as_int32(symbol: int) -> int:
    """Symbols are unsigned, and are stored as the int32 with the same bits."""
    return symbol - (1 << 32) if symbol >= 1 << 31 else symbol
