"""Tabular Q-learning. The two kernels can also be called from another kernel's loop."""

import numpy as np

from selfreg_ros.jit import kernel


@kernel
def epsilon_greedy(
    values: np.ndarray, allowed: np.ndarray, epsilon: float, explore: float, pick: float
) -> int:
    """Choose among one state's allowed actions, given two uniform draws. Ties fall at random."""
    bar = -np.inf
    if explore >= epsilon:
        bar = _best(values, allowed)
    candidates = 0
    for action in range(len(values)):
        candidates += allowed[action] and values[action] >= bar
    left = int(pick * candidates)
    for action in range(len(values)):
        if allowed[action] and values[action] >= bar:
            if left == 0:
                return action
            left -= 1
    return int(pick * len(values))  # nothing is allowed, so anything will do


@kernel
def back_up(
    values: np.ndarray,
    allowed: np.ndarray,
    state: int,
    action: int,
    reward: float,
    successor: int,
    rate: float,
    discount: float,
) -> None:
    """Update values (states, actions) in place. A successor of -1 ends the episode."""
    future = _best(values[successor], allowed[successor]) if successor >= 0 else 0.0
    values[state, action] += rate * (reward + discount * future - values[state, action])


@kernel
def _best(values: np.ndarray, allowed: np.ndarray) -> float:
    best = -np.inf
    for action in range(len(values)):
        if allowed[action]:
            best = max(best, values[action])
    return best if best > -np.inf else 0.0


class QLearner:
    """Q-learning over states numbered from 0. The table grows as states appear.

    The defaults are those of Hoshino's section 4.5.2. An `initial` value above what the rewards
    can give makes the learner try everything. Clear entries of `allowed` to rule actions out.
    """

    def __init__(
        self,
        n_actions: int,
        *,
        rate: float = 0.5,
        discount: float = 0.95,
        epsilon: float = 0.2,
        initial: float = 0.0,
        seed: int = 0,
    ) -> None:
        self.rate, self.discount, self.epsilon, self.initial = rate, discount, epsilon, initial
        self.values = np.empty((0, n_actions))
        self.allowed = np.empty((0, n_actions), dtype=bool)
        self._rng = np.random.default_rng(seed)

    def choose(self, state: int) -> int:
        self.reserve(state + 1)
        explore, pick = self._rng.random(2)
        return epsilon_greedy(self.values[state], self.allowed[state], self.epsilon, explore, pick)

    def learn(self, state: int, action: int, reward: float, successor: int) -> None:
        """A successor of -1 ends the episode."""
        self.reserve(max(state, successor) + 1)
        step = state, action, float(reward), successor
        back_up(self.values, self.allowed, *step, self.rate, self.discount)

    def reserve(self, n_states: int) -> None:
        """Make room for at least this many states."""
        if n_states > len(self.values):
            rows = (0, max(n_states - len(self.values), len(self.values))), (0, 0)
            self.values = np.pad(self.values, rows, constant_values=self.initial)
            self.allowed = np.pad(self.allowed, rows, constant_values=True)
