"""How to be sure of having arrived, when a slip among look-alikes cannot be seen."""

from __future__ import annotations

import numpy as np

from selfreg_ros.model.hmm import NO_STATE
from selfreg_ros.model.model import Model

ARRIVED = 0.996  # belief in the goal at which it counts as reached, where every step can be seen
TRIES = 3  # arrivals before the demand begins to fall
CONCESSION = 0.02  # by which it then falls, times the square of the further arrivals


def way_in(model: Model, goal: int) -> tuple[int, int]:
    """The nearest state before the goal that shows another symbol, or NO_STATE; and how many
    steps from there on change nothing that can be seen."""
    size = model.outlook.size
    targets, alike = model.targets[:size, :, 0], model.symbols[:size, 0] == model.symbols[goal, 0]
    within, passed, blind = model.reachable(), np.arange(size + 1) == goal, 0
    while (before := passed[targets].any(1) & within & ~passed[:size]).any():
        if (before & ~alike).any():
            return int(np.argmax(before & ~alike)), blind
        passed[:size] |= before
        blind += 1
    return NO_STATE, 0


def enough_belief(slip: float, blind: int, doubts: int) -> float:
    """Each blind step may have slipped, so no way of arriving could give more."""
    return ARRIVED * (1.0 - slip) ** blind - CONCESSION * max(0, doubts - TRIES) ** 2
