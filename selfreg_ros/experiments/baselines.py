"""The paper's baselines for choosing actions (section 4.2), as strategies for the one agent."""

from __future__ import annotations

import numpy as np

from selfreg_ros.model.model import Model
from selfreg_ros.model.rows import EXPLORE
from selfreg_ros.planning.planner import Strategy
from selfreg_ros.worlds import Simulator

OWN, FORWARD, RANDOM = "own", "forward", "random"


class Moves:
    """Like the paper's, these baselines are told which actions would move the agent at all.

    They take a blocked action only if the model cannot predict it; otherwise a wall that no law
    covers would keep them from an exact model for ever.

    `note` must be called before each action is carried out, whoever chose it.
    """

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        self.came_from = -1

    def note(self, action: int) -> None:
        state = self._simulator.state
        if self._simulator.world.successors[state, action] != state:
            self.came_from = state

    def random(self, model: Model | None, rng: np.random.Generator) -> int:
        """Any action that moves."""
        return self._avoiding(-1, model, rng)

    def forward(self, model: Model | None, rng: np.random.Generator) -> int:
        """Any action that moves, and turns back only at a dead end."""
        return self._avoiding(self.came_from, model, rng)

    def strategy(self, name: str) -> Strategy | None:
        """None leaves the agent its own."""
        return {OWN: None, FORWARD: self.forward, RANDOM: self.random}[name]

    def _avoiding(self, avoided: int, model: Model | None, rng: np.random.Generator) -> int:
        state = self._simulator.state
        targets = self._simulator.world.successors[state].tolist()
        if model and model.known:
            for action in np.flatnonzero(model.edges["need"][model.row] == EXPLORE).tolist():
                if targets[action] == state:
                    return action
        moving = [action for action, target in enumerate(targets) if target != state]
        choices = [action for action in moving if targets[action] != avoided] or moving
        return choices[rng.integers(len(choices))]
