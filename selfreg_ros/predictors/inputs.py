"""Finding the variables that an outcome depends on."""

import numpy as np

MAX_VARIABLES = 62  # a set of variables is the bits of one int64
SEARCH_LIMIT = 2000  # sets tried before settling for the best so far; the game needs under 200


def column_costs(rows: np.ndarray) -> dict[int, float]:
    """The bits in each column, so that an on/off sensor beats a coordinate that goes with it."""
    return {index: float(np.log2(len(np.unique(column)))) for index, column in enumerate(rows.T)}


def find_inputs(rows: np.ndarray, outcomes: np.ndarray, costs: dict[int, float]) -> tuple[int, ...]:
    """The cheapest set of the columns in `costs` that determines the outcomes (n, outputs).

    Two rows with different outcomes must differ in a chosen column, if they differ in any.
    """
    best, best_cost, tried = 0, np.inf, 0

    def search(chosen: int, cost: float, unexplained: np.ndarray) -> None:
        nonlocal best, best_cost, tried
        tried += 1
        if len(unexplained) == 0:
            best, best_cost = chosen, cost
            return
        for column in sorted(_columns(int(unexplained[0])), key=costs.__getitem__):
            if cost + costs[column] < best_cost - 1e-9 and tried < SEARCH_LIMIT:
                bit = 1 << column
                search(chosen | bit, cost + costs[column], unexplained[unexplained & bit == 0])

    search(0, 0.0, _differences(rows, outcomes, list(costs)))
    return _columns(best)


def _differences(rows: np.ndarray, outcomes: np.ndarray, columns: list[int]) -> np.ndarray:
    """For rows whose outcomes differ, the sets of columns in which they do, smallest first."""
    labels = np.unique(outcomes, axis=0, return_inverse=True)[1].ravel()
    first, second = np.nonzero(labels[:, None] < labels)
    sets = np.zeros(len(first), dtype=np.int64)
    for column in columns:
        values = rows[:, column]
        sets |= (values[first] != values[second]).astype(np.int64) << column
    distinct = np.unique(sets[sets != 0]).tolist()
    return np.array(sorted(distinct, key=int.bit_count), dtype=np.int64)


def _columns(bits: int) -> tuple[int, ...]:
    return tuple(column for column in range(bits.bit_length()) if bits >> column & 1)
