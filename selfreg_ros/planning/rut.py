"""The last guard against going round in circles: a random word whenever nothing comes of it."""

from __future__ import annotations

import numpy as np

from selfreg_ros.model.model import Model
from selfreg_ros.model.rows import SETTLED

LEAST_SPAN = 100  # steps
WORD = 8  # random actions, at first
UNROLLING = 0.5  # new states for each step
LAPS = 3  # times that their symbols repeat
LONGEST_LAP = 300  # states
FEW_STATES = 0.1  # states for each step; a walk that sees more of them anew is going somewhere


class Rut:
    def __init__(self, span: int) -> None:
        self.span = max(span, LEAST_SPAN)
        self.steps = 0
        self.rows: set[int] = set()
        self.earlier_rows: set[int] = set()  # those of the span before
        self.before: list[int] = []  # the model's size and open ends when the span began
        self.length = 0  # of the last random word; it grows while the rut lasts
        self.left = 0

    def holds(self, model: Model) -> bool:
        """Whether the next action is to be random."""
        self.steps += 1
        self.rows.add(model.row)
        if self.steps >= self.span:
            now = [model.outlook.size, *model.open_ends[:SETTLED].tolist()]
            idle = now == self.before and any(now[1:]) and not model.done
            stuck = idle and len(self.rows - self.earlier_rows) < FEW_STATES * self.span
            # A loop that is taken for an endless road brings no surprise until the agent turns.
            size, road = now[0], int(UNROLLING * self.span)
            if self.before and size - self.before[0] > road:
                stuck = _repeats(model.symbols[:size, 0], road)
            self.left = self.length = min(2 * self.length + WORD, self.span) if stuck else 0
            self.steps, self.earlier_rows, self.rows, self.before = 0, self.rows, set(), now
        self.left -= 1
        return self.left >= 0


def _repeats(symbols: np.ndarray, least: int) -> bool:
    """Whether the last `least` symbols, or more, are laps of one loop."""
    earlier = symbols[-2::-1][: min(LONGEST_LAP, len(symbols) // LAPS)]
    for lap in (1 + np.flatnonzero(earlier == symbols[-1])).tolist():
        road = symbols[-max(least, LAPS * lap) :]
        if np.array_equal(road[lap:], road[:-lap]):
            return True
    return False
