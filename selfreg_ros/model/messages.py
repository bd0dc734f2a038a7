"""What estimator, learner and planner tell each other, in one process or across several."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from selfreg_ros.model.rows import EDGE, STATE

_INT, _FLOAT = np.dtype(np.int32), np.dtype(np.float64)
NOTHING = np.zeros(0, np.int32)


class Verdict(IntEnum):
    LEARNING = 0
    DONE = 1
    TRAPPED = 2  # done, in a part of the world that cannot be left
    NO_STRUCTURE = 3


class Belief(NamedTuple):
    """Where the agent may be. What `weights` leaves of 1 is "somewhere outside the model"."""

    rows: np.ndarray  # int32, likeliest first
    weights: np.ndarray


NOWHERE = Belief(NOTHING, np.zeros(0))


class Estimate(NamedTuple):
    """The estimator's reading of one observation."""

    known: bool
    surprised: bool  # the model ruled this observation out
    belief: Belief

    def pack(self) -> np.ndarray:
        return _ESTIMATE.pack(self[:2], self.belief[::-1])

    @classmethod
    def unpack(cls, packed: np.ndarray) -> Estimate:
        (known, surprised), arrays = _ESTIMATE.unpack(packed)
        return cls(known, surprised, _checked_belief(*arrays))


class Outlook(NamedTuple):
    """The figures that describe a model as a whole."""

    size: int = 0  # all states
    n_states: int = 0  # those that can be reached
    n_symbols: int = 1
    verdict: int = Verdict.LEARNING
    charted: bool = False  # laws place new states, so an open end needs no search of the model
    noise: float = 0.0
    slip: float = 0.0
    novelty: float = 1.0  # chance that an open end leads to a state that the model lacks


class Update(NamedTuple):
    """The learner's answer to one observation: changed rows, and where the agent is in them."""

    version: int
    whole: bool  # these rows replace the model
    known: bool
    outlook: Outlook
    belief: Belief
    rows: np.ndarray  # (changed,) int32
    states: np.ndarray  # (changed,) STATE
    edges: np.ndarray  # (changed, actions) EDGE
    question: np.ndarray = NOTHING  # actions whose outcome the learner wants to see next
    merges: np.ndarray = NOTHING  # flat pairs: a retired state id, and the id that replaces it

    def pack(self) -> np.ndarray:
        scalars = (self.edges.shape[1], *self[:3], *self.outlook)
        return _UPDATE.pack(scalars, (*self.belief[::-1], *self[5:]))

    @classmethod
    def unpack(cls, packed: np.ndarray) -> Update:
        (n_actions, version, whole, known, *figures), arrays = _UPDATE.unpack(packed)
        weights, places, rows, states, edges, question, merges = arrays
        outlook, belief = Outlook(*figures), _checked_belief(weights, places)
        if len(states) != len(rows) or len(merges) % 2 or n_actions < 1:
            raise ValueError("an update's parts differ in length")
        edges = edges.reshape(len(rows), n_actions)
        return cls(version, whole, known, outlook, belief, rows, states, edges, question, merges)


def _checked_belief(weights: np.ndarray, rows: np.ndarray) -> Belief:
    if len(rows) != len(weights):
        raise ValueError("a belief needs one weight for each state")
    return Belief(rows, weights)


class _Layout:
    """Scalars, then each array's length, then the arrays, all as one int32 array."""

    def __init__(self, scalars: str, *dtypes: np.dtype) -> None:
        self._head = struct.Struct(f"<{scalars}{len(dtypes)}I")
        self._dtypes = dtypes

    def pack(self, scalars: Sequence[Any], arrays: Sequence[np.ndarray]) -> np.ndarray:
        head = self._head.pack(*scalars, *[array.size for array in arrays])
        return np.frombuffer(b"".join([head, *[array.tobytes() for array in arrays]]), np.int32)

    def unpack(self, packed: np.ndarray) -> tuple[Sequence[Any], list[np.ndarray]]:
        data = bytearray(np.asarray(packed, np.int32).data)  # writable, as the kernels expect
        if len(data) < self._head.size:
            raise ValueError("the message is too short")
        head, offset, arrays = self._head.unpack_from(data), self._head.size, []
        for dtype, count in zip(self._dtypes, head[-len(self._dtypes) :], strict=True):
            arrays.append(np.frombuffer(data, dtype, count, offset))
            offset += count * dtype.itemsize
        if offset != len(data):
            raise ValueError("the message is too long")
        return head[: -len(self._dtypes)], arrays


# Padding and order keep each float64 array on an eight-byte boundary.
_ESTIMATE = _Layout("??6x", _FLOAT, _INT)
_UPDATE = _Layout("iq??2xiiii?3xddd", _FLOAT, _INT, _INT, STATE, EDGE, _INT, _INT)
