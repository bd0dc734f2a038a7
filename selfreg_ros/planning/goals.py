"""What has become of the place that the user asked for."""

from __future__ import annotations

from typing import Literal, NamedTuple

GoalState = Literal["idle", "active", "reached", "cancelled", "unreachable", "unknown"]


class GoalStatus(NamedTuple):
    state: GoalState = "idle"
    target: int = -1  # a state id
    steps_left: int = -1  # by the present route; -1 while the agent is lost or seeks a way
    steps_taken: int = 0
    certainty: float = 0.0  # once it is reached, the agent's belief that it is there
