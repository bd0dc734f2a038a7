"""Poses from the transitions alone, so that a merge or a warp distorts only what is far away."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import inline, kernel, leaf
from selfreg_ros.learning.chart import Chart, entry_chance, slot_of
from selfreg_ros.learning.priors import Priors
from selfreg_ros.model.graph import mixed
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE


@kernel
def spanning_forest(chart: Chart, priors: Priors, start: int) -> np.ndarray:
    """(states, 4) in breadth-first order: a state, its parent, the action, and its direction.

    The direction is 1 where the action leads from the parent, and -1 where it leads to it.
    """
    size, n_actions = chart.totals[0].size, chart.links.shape[1]
    first, following = np.full(size, -1), np.empty(size * n_actions, np.int64)
    for edge in range(size * n_actions):
        target = _two_way_target(chart, priors, edge // n_actions, edge % n_actions)
        if target != NO_STATE:
            following[edge], first[target] = first[target], edge
    forest, seen, head, tail = np.empty((size, 4), np.int64), np.zeros(size, np.bool_), 0, 0
    for each in range(-1, size):
        origin = start if each < 0 else each
        if not seen[origin]:
            forest[tail], seen[origin] = (origin, NO_STATE, NO_ACTION, 0), True
            tail += 1
        while head < tail:
            state = forest[head, 0]
            for action in range(n_actions):
                target = _two_way_target(chart, priors, state, action)
                if target != NO_STATE and not seen[target]:
                    forest[tail], seen[target] = (target, state, action, 1), True
                    tail += 1
            edge = first[state]
            while edge >= 0:
                source = edge // n_actions
                if not seen[source]:
                    forest[tail], seen[source] = (source, state, edge % n_actions, -1), True
                    tail += 1
                edge = following[edge]
            head += 1
    return forest


@inline
def _two_way_target(chart: Chart, priors: Priors, state: int, action: int) -> int:
    """The tried target, unless the undoer shows that the transition is a one-way jump."""
    target, undoer = chart.links[state, action].target, priors.actions[action].undoer
    if target in (NO_STATE, state):
        return NO_STATE
    if undoer == NO_ACTION or chart.links[target, undoer].target == state:
        return target
    untried = chart.links[target, undoer].target == NO_STATE
    changed = chart.cells[target].changed_at > 0  # a door has shut, but has moved nothing
    fits = changed or entry_chance(priors, chart.cells[target].symbol, action) > 0.5
    return target if untried and fits and chart.links[target, undoer].back == state else NO_STATE


@kernel
def anchor(chart: Chart, priors: Priors, forest: np.ndarray) -> None:
    """Give each tree its poses. One that has come loose from its frame gets a new one."""
    totals, phases = chart.totals[0], len(priors.motions)
    frames = {np.int64(-1)}
    for state, parent, action, direction in forest:
        cell = chart.cells[state]
        if parent == NO_STATE:
            if cell.frame in frames and cell.changed_at == 0:
                totals.clock += 1
                cell.frame, cell.pose = totals.clock, mixed(totals.clock, state)
            frames.add(np.int64(cell.frame))
            continue
        origin = chart.cells[parent]
        cell.frame = origin.frame
        cell.phase = (origin.phase + direction * priors.actions[action].turns) % phases
        phase = origin.phase if direction > 0 else cell.phase
        cell.pose = origin.pose + direction * priors.motions[phase, action].shift


@kernel
def find_periods(chart: Chart, priors: Priors) -> None:
    """Keep the sums of moves that have led back, unless two different places are as far apart."""
    size, periods = chart.totals[0].size, chart.periods
    candidates = [period for period in periods if period != 0]
    for state in range(size):
        cell = chart.cells[state]
        for action in range(chart.links.shape[1]):
            target = _two_way_target(chart, priors, state, action)
            if target != NO_STATE and len(candidates) < 2 * len(periods):
                motion, there = priors.motions[cell.phase, action], chart.cells[target]
                gap = there.pose - cell.pose - motion.shift
                if gap != 0 and there.phase == motion.phase and gap not in candidates:
                    candidates += [gap, -gap]
    kept = [gap for gap in candidates if _is_period(chart, gap)]
    for first in kept[:4]:
        for second in kept[:4]:
            gap = first + second
            if first != second and gap != 0 and gap not in kept and _is_period(chart, gap):
                kept.append(gap)
    for i in range(len(periods)):
        periods[i] = kept[i] if i < len(kept) else 0


@leaf
def _is_period(chart: Chart, gap: int) -> bool:
    for state in range(chart.totals[0].size):
        other = chart.slots[slot_of(chart, chart.cells[state].pose + gap)]
        if other != NO_STATE and chart.cells[other].symbol != chart.cells[state].symbol:
            return False
    return True


@kernel
def positions(chart: Chart, forest: np.ndarray, displacements: np.ndarray) -> np.ndarray:
    """(states, 2) the sum of each state's moves, from (phases, actions, 2) displacements."""
    places = np.zeros((len(forest), 2))
    right = -np.inf
    for state, parent, action, direction in forest:
        if parent == NO_STATE:
            places[state, 0] = 0.0 if right == -np.inf else right + 2.0
        else:
            phase = chart.cells[parent if direction > 0 else state].phase
            for axis in range(2):
                shift = direction * displacements[phase, action, axis]
                places[state, axis] = places[parent, axis] + shift
        right = max(right, places[state, 0])
    return places
