"""Actor-critic on a table of present and goal positions (sections 3.3 and 4.1)."""

import math

import numpy as np

from selfreg_ros.jit import kernel

DIVISIONS = 10  # of the track, for both positions: the paper's 100 states
DISCOUNT = 0.9  # a goal at the far end of the track must still be felt
CRITIC_RATE = 0.1  # for one real step, which shows one of a division's several positions
ACTOR_RATE = 0.5
REHEARSAL_ACTOR_RATE = 4.0  # rehearsal averages over a whole division, so it can be bolder
REHEARSAL_SWEEPS = 40  # enough to carry a goal's value along the whole track
LEAST_PREFERENCE = -12.0  # below the best action: all but never tried, yet quick to revive


class ActorCritic:
    def __init__(self, n_positions: int, n_actions: int) -> None:
        divisions = min(DIVISIONS, n_positions)
        self._divisions = np.arange(n_positions) * divisions // n_positions
        self._division: list[int] = self._divisions.tolist()
        self.values = np.zeros((divisions, divisions))  # [goal, present]
        self.preferences = np.zeros((divisions, divisions, n_actions))

    def choose(self, position: int, goal: int, chance: float) -> int:
        """A softmax action, where `chance` is uniform on 0 to 1."""
        return _choose(self.preferences, self._division[goal], self._division[position], chance)

    def learn(
        self, position: int, goal: int, action: int, reward: float, new_position: int, new_goal: int
    ) -> None:
        """One TD update."""
        division = self._division
        _learn(
            self.values,
            self.preferences,
            division[goal],
            division[position],
            action,
            reward,
            division[new_goal],
            division[new_position],
        )

    def rehearse(self, goal: int, moves: np.ndarray, rewards: np.ndarray) -> None:
        """Learn from imagined steps: moves (positions, actions) and rewards (positions,)."""
        column = self._division[goal]
        _rehearse(self.values[column], self.preferences[column], self._divisions, moves, rewards)


@kernel
def softmax_choice(preferences: np.ndarray, chance: float) -> int:
    """The action at which the softmax's running sum passes `chance`."""
    total = 0.0
    for preference in preferences:
        total += math.exp(preference)
    left = chance * total
    for action in range(len(preferences) - 1):
        left -= math.exp(preferences[action])
        if left < 0.0:
            return action
    return len(preferences) - 1


@kernel
def _choose(preferences: np.ndarray, goal: int, present: int, chance: float) -> int:
    return softmax_choice(preferences[goal, present], chance)


@kernel
def _learn(
    values: np.ndarray,
    preferences: np.ndarray,
    goal: int,
    present: int,
    action: int,
    reward: float,
    new_goal: int,
    new_present: int,
) -> None:
    error = reward + DISCOUNT * values[new_goal, new_present] - values[goal, present]
    values[goal, present] += CRITIC_RATE * error
    preferences[goal, present, action] += ACTOR_RATE * error
    _level(preferences[goal, present])


@kernel
def _rehearse(
    values: np.ndarray,
    preferences: np.ndarray,
    divisions: np.ndarray,
    moves: np.ndarray,
    rewards: np.ndarray,
) -> None:
    """Sweep the table, giving each action its TD error averaged over the division's positions."""
    n_actions = moves.shape[1]
    errors = np.zeros(preferences.shape)
    sizes = np.zeros(len(values))
    for present in divisions:
        sizes[present] += 1.0
    for _ in range(REHEARSAL_SWEEPS):
        for position in range(len(moves)):
            present = divisions[position]
            for action in range(n_actions):
                reached = moves[position, action]
                error = rewards[reached] + DISCOUNT * values[divisions[reached]] - values[present]
                errors[present, action] += error / sizes[present]
        for present in range(len(values)):
            total = expected = 0.0
            for action in range(n_actions):
                weight = math.exp(preferences[present, action])
                total += weight
                expected += weight * errors[present, action]
                preferences[present, action] += REHEARSAL_ACTOR_RATE * errors[present, action]
                errors[present, action] = 0.0
            values[present] += expected / total
            _level(preferences[present])


@kernel
def _level(preferences: np.ndarray) -> None:
    best = preferences[0]
    for preference in preferences:
        best = max(best, preference)
    for action in range(len(preferences)):
        preferences[action] = max(preferences[action] - best, LEAST_PREFERENCE)
