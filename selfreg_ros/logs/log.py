"""A log as episodes: runs of steps with nothing missing in between."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from selfreg_ros.errors import InputError

NO_ACTION = -1
MAX_ACTIONS = 1000  # a model has a column for each, so a stray large number must not set the count

Episode = tuple[np.ndarray, np.ndarray]  # (T,) symbols and the (T - 1,) actions between them


@dataclass(frozen=True)
class Log:
    episodes: list[Episode]
    n_actions: int
    action_words: list[str] = field(default_factory=list)  # by number; empty if numbers were used
    symbol_words: list[str] = field(default_factory=list)

    @classmethod
    def from_steps(
        cls, symbols: np.ndarray, actions: np.ndarray, follows: np.ndarray, source: object
    ) -> Log:
        """Action k answers symbol k. `follows[k]`: step k + 1 came directly after step k."""
        linked = follows & (actions[:-1] != NO_ACTION)
        if not linked.any():
            raise InputError(f"{source}: no observation is followed by an action and the next step")
        if actions.max() >= MAX_ACTIONS:
            raise InputError(f"{source}: more than the limit of {MAX_ACTIONS:,} actions")
        cuts = [0, *(np.flatnonzero(~linked) + 1).tolist(), len(symbols)]
        episodes = [(symbols[a:b], actions[a : b - 1]) for a, b in pairwise(cuts)]
        return cls(episodes, int(actions.max()) + 1)

    @property
    def steps(self) -> int:
        return sum(len(actions) for _, actions in self.episodes)

    def split(self, steps: int) -> tuple[list[Episode], list[Episode]]:
        """The first `steps` actions, and the rest."""
        before: list[Episode] = []
        after: list[Episode] = []
        for symbols, actions in self.episodes:
            if steps > 0:
                before.append((symbols[: steps + 1], actions[:steps]))
            if (cut := max(steps, 0)) < len(actions):
                after.append((symbols[cut:], actions[cut:]))
            steps -= len(actions)
        return before, after
