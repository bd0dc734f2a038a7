"""Has each transition's target been told from its look-alikes by what came next in the log?"""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import inline, kernel, widen
from selfreg_ros.learning.chart import Chart
from selfreg_ros.learning.commit import SLIPPED
from selfreg_ros.learning.log import Steps
from selfreg_ros.learning.rivals import Trail
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE
from selfreg_ros.model.separation import separating_word

LOOKALIKES = 512  # checked for each transition; those charted nearest in time to its target
FOLLOWED = 96  # steps of the log after each try
ENOUGH_TRIES = 64  # after which a look-alike that still stands is let be
MOST_LAPS = 3 * ENOUGH_TRIES  # further ones that do not count, as a run of one action went round
WORK = 1_500_000  # steps followed in one call, so that a large audit is spread over several


@kernel
def audit(
    chart: Chart, successors: np.ndarray, within: np.ndarray, steps: Steps, trail: Trail
) -> bool:
    """Check each link `within` reach, or name a look-alike. Returns whether all are through."""
    size, n_actions = len(successors), successors.shape[1]
    symbols = chart.cells["symbol"][:size].copy()
    order = np.argsort(symbols, kind="mergesort")
    ranks, sorted_symbols = np.argsort(order), symbols[order]
    latest, earlier = np.full((size, n_actions), -1), np.empty(len(trail.states), np.int64)
    laps, run_began = np.zeros((size, n_actions), np.int64), 0
    for time in range(1, len(trail.states)):
        source, action = trail.states[time - 1], steps.actions[time]
        run_began = run_began if action == steps.actions[time - 1] else time
        followed = 0 <= source < size and action != NO_ACTION
        if followed and trail.states[time] == successors[source, action] != NO_STATE:
            laps[source, action] += latest[source, action] >= run_began
            earlier[time], latest[source, action] = latest[source, action], time
    shown, targets = symbols.reshape(size, 1), successors.reshape(size, n_actions, 1)
    work = -8 * len(trail.states)
    for state in range(size):
        for action in range(n_actions if within[state] else 0):
            link, target = chart.links[state, action], successors[state, action]
            if link.checked or link.lookalike != NO_STATE or target == NO_STATE:
                continue
            if work > WORK:
                return False
            low = np.searchsorted(sorted_symbols, symbols[target])
            high = np.searchsorted(sorted_symbols, symbols[target], "right")
            low = max(low, min(ranks[target] - LOOKALIKES // 2, high - LOOKALIKES))
            tries = link.tries - min(laps[state, action], MOST_LAPS)
            fit = symbols[target] >= 0 and tries < ENOUGH_TRIES
            for other in order[low : min(high, low + LOOKALIKES) if fit else low]:
                time, refuted = latest[state, action], other == target
                while time >= 0 and not refuted:
                    refuted, length = _refutes(symbols, successors, steps, trail, time, other)
                    time, work = earlier[time], work + length
                if not refuted:
                    work += 200
                    if len(separating_word(shown, targets, widen(target), other)):
                        link.lookalike = other
                        break
            link.checked = link.lookalike == NO_STATE
    return True


@inline
def _refutes(
    symbols: np.ndarray, successors: np.ndarray, steps: Steps, trail: Trail, time: int, other: int
) -> tuple[bool, int]:
    """Whether the steps after a try rule out that it led to `other`, and how many were read."""
    doubted, alternative = (widen(trail.states[time - 1]), steps.actions[time]), other
    for later in range(time + 1, min(time + FOLLOWED, len(trail.states))):
        state, action = trail.states[later], steps.actions[later]
        if action == NO_ACTION or other == trail.states[later - 1]:
            return False, later - time
        if not trail.marks[later] & SLIPPED:
            other = alternative if (other, action) == doubted else successors[other, action]
        if other == NO_STATE:
            return False, later - time
        seen = steps.symbols[later]
        trusted = not 0 <= state < len(symbols) or symbols[state] == seen
        if trusted and 0 <= symbols[other] != seen:
            return True, later - time
    return False, FOLLOWED
