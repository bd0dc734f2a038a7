"""Two-dimensional arrays on topics, for displays. A float64 holds any 32-bit integer exactly."""

from array import array
from typing import NamedTuple

import numpy as np
from std_msgs.msg import Float64MultiArray, MultiArrayDimension

_PLACE = 2  # columns


def to_message(table: np.ndarray) -> Float64MultiArray:
    rows, columns = table.shape
    message = Float64MultiArray()
    message.layout.dim = [
        MultiArrayDimension(label="row", size=rows, stride=rows * columns),
        MultiArrayDimension(label="column", size=columns, stride=columns),
    ]
    message.data = array("d", table.astype(np.float64).tobytes())
    return message


def from_message(message: Float64MultiArray, least_columns: int) -> np.ndarray:
    shape = [dimension.size for dimension in message.layout.dim]
    if len(shape) != 2 or shape[1] < least_columns:
        raise ValueError(f"expected a table of {least_columns} columns or more, got shape {shape}")
    return np.asarray(message.data).reshape(shape)


class Chart(NamedTuple):
    """A learned graph or a true world, a row for each state."""

    ids: np.ndarray
    symbols: np.ndarray
    provisional: np.ndarray
    open_ends: np.ndarray  # the number of actions that lead nobody knows where
    places: np.ndarray  # (states, 2); NaN where unknown
    successors: np.ndarray  # (states, actions) row numbers, or -1

    def pack(self) -> Float64MultiArray:
        return to_message(np.column_stack(self))

    @classmethod
    def unpack(cls, message: Float64MultiArray) -> "Chart":
        scalars = cls._fields.index("places")
        table = from_message(message, scalars + _PLACE + 1)
        ids, symbols, provisional, open_ends = table[:, :scalars].astype(np.int64).T
        successors = table[:, scalars + _PLACE :].astype(np.int32)
        if ((successors < -1) | (successors >= len(table))).any():
            raise ValueError("a successor is not a row of the table")
        places = table[:, scalars : scalars + _PLACE]
        return cls(ids, symbols, provisional > 0, open_ends, places, successors)
