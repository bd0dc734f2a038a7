"""Runs of look-alikes under slip, where one step more or fewer looks just like a slip."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from selfreg_ros.jit import inline, kernel, widen
from selfreg_ros.learning.chart import Chart
from selfreg_ros.learning.commit import RESYMBOLED
from selfreg_ros.learning.log import Steps
from selfreg_ros.learning.priors import Priors
from selfreg_ros.learning.rivals import Trail
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE

HIDDEN = 0.35  # share of stalls that a hidden look-alike would cause; a corridor shares them out
SUSPECT = 7.0  # nats from stalls, for a hidden look-alike
MISTIMED = 10.0  # nats from crossings, for a wrong length
MOST_CREDIT = 10.0  # nats against a wrong length that are remembered, so that a change shows soon
FLUKE = 0.02  # chance that a run seems to be crossed in fewer steps than it takes
TOO_LONG = -1.5  # nats; a run is less often charted too long than too short
PUNCTUAL = 0.15  # chance of crossing a run without a slip, below which timing it says too little
MOST_PUNCTUAL = 0.7  # the agent may also be wrong about where it set out
LONGEST_TIMED = 32


class Timing(NamedTuple):
    """(states, actions) tables, filled in for each transition into a run."""

    lengths: np.ndarray  # steps across it, that one included; 0 for no run
    timed: np.ndarray  # whether it is short enough to be timed
    leading: np.ndarray  # false for the way back through a run, which shares its evidence
    short: np.ndarray  # nats that the crossings give for its being charted too short
    long: np.ndarray  # and too long


@inline
def suspicion(link: np.void, slip: float) -> float:
    """Nats for a look-alike state hidden in a transition."""
    return link["stalls"] * np.log(max(HIDDEN, 2 * slip) / slip) + link["tries"] * np.log(
        (1.0 - max(HIDDEN, 2 * slip)) / (1.0 - slip)
    )


@kernel
def time_runs(
    symbols: np.ndarray, successors: np.ndarray, priors: Priors, steps: Steps, trail: Trail
) -> Timing:
    """A run that is charted too short is always left late; one too long, often early."""
    states, (lengths, exits) = trail.states, _measure(symbols, successors)
    since = _last_changes(successors, lengths, trail)
    longest = min(np.log(PUNCTUAL) / np.log1p(-priors.slip), LONGEST_TIMED)
    timed, runs = (lengths > 0) & (lengths <= longest), _number_runs(lengths, exits, priors)
    short, long = np.zeros(runs.size), np.full(runs.size, TOO_LONG)
    smooth = (1.0 - priors.slip) ** np.arange(-1, LONGEST_TIMED)
    punctual = np.minimum((1.0 - priors.noise) * smooth, MOST_PUNCTUAL)
    seen, missed = np.log(FLUKE / punctual), np.log((1.0 - FLUKE) / (1.0 - punctual))
    for time in range(len(states) - 1):
        state, action = states[time], steps.actions[time + 1]
        if not (0 <= state < len(symbols) and action != NO_ACTION and timed[state, action]):
            continue
        # A slip on the way in is seen, and the agent answers it by pressing on; it must not count.
        if steps.symbols[time + 1] != symbols[successors[state, action]]:
            continue
        length, end = lengths[state, action], time + 1
        while end < min(time + length, len(states) - 1) and steps.actions[end + 1] == action:
            end += 1
        if end == time + length and time >= since[state, action]:
            run, beyond = runs[state, action], symbols[exits[state, action]]
            early = steps.symbols[end - 1] == beyond
            on_time = not early and steps.symbols[end] == beyond
            short[run] = max(short[run] + (seen if on_time else missed)[length], -MOST_CREDIT)
            long[run] = max(long[run] - (seen if early else missed)[length], -MOST_CREDIT)
    each, shape = runs.ravel(), runs.shape
    leading = (each == np.arange(len(each))).reshape(shape)
    return Timing(lengths, timed, leading, short[each].reshape(shape), long[each].reshape(shape))


@kernel
def _last_changes(successors: np.ndarray, lengths: np.ndarray, trail: Trail) -> np.ndarray:
    """When a symbol last changed in each run or just beyond. Earlier crossings met another run."""
    changed, since = np.zeros(len(successors), np.int64), np.zeros_like(lengths)
    for time, state in enumerate(trail.states):
        if trail.marks[time] & RESYMBOLED and 0 <= state < len(changed):
            changed[state] = time
    for state, action in np.argwhere(lengths):
        here = state
        for _ in range(min(lengths[state, action], LONGEST_TIMED)):
            here = successors[here, action]
            since[state, action] = max(since[state, action], changed[here])
    return since


@kernel
def _number_runs(lengths: np.ndarray, exits: np.ndarray, priors: Priors) -> np.ndarray:
    """A number for each transition into a run; the way back has the same."""
    runs = np.arange(lengths.size).reshape(lengths.shape)
    for state, action in np.argwhere(lengths):
        beyond, undoer = exits[state, action], priors.actions[action].undoer
        if undoer > action and lengths[beyond, undoer] and exits[beyond, undoer] == state:
            runs[beyond, undoer] = runs[state, action]
    return runs


@kernel
def _measure(symbols: np.ndarray, successors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each transition into a run that has an end: the steps across, and the state beyond."""
    lengths, exits = np.zeros(successors.shape, np.int64), np.empty_like(successors)
    for state in range(len(symbols)):
        for action in range(successors.shape[1]):
            first = last = widen(successors[state, action])
            if first == NO_STATE or symbols[first] == symbols[state]:
                continue
            for length in range(2, len(symbols) + 1):
                last, before = widen(successors[last, action]), last
                if last in (NO_STATE, before) or symbols[last] < 0:
                    break
                if symbols[last] != symbols[first]:
                    lengths[state, action], exits[state, action] = length, last
                    break
    return lengths, exits


@kernel
def judge_stalls(chart: Chart, timing: Timing, slip: float) -> np.ndarray:
    """(states, actions) whether each move fails so often that it must hide a look-alike.

    The best rival puts all of a run's slips at its first move. Unless the crossings are late too,
    that shows nothing, so the stalls are shared out along the run.
    """
    links = chart.links[: len(timing.lengths)]
    vouched = np.zeros(links.shape, np.bool_)
    for state, action in np.argwhere(timing.lengths):
        if timing.timed[state, action] and timing.short[state, action] >= 0.0:
            continue
        stalls, tries, here = 0, 0, state
        for _ in range(timing.lengths[state, action] - 1):
            here = links[here, action].target
            stalls, tries = stalls + links[here, action].stalls, tries + links[here, action].tries
        for _ in range(timing.lengths[state, action] - 1):
            state = links[state, action].target
            link = links[state, action]
            link.stalls, vouched[state, action] = stalls * link.tries // max(tries, 1), True
            stalls, tries = stalls - link.stalls, tries - link.tries
    found = np.zeros(links.shape, np.bool_)
    for state in range(len(links)):
        for action, link in enumerate(links[state]):
            excused = link.target == state or (vouched[state, action] and link.stalls <= link.tries)
            found[state, action] = not excused and suspicion(link, slip) > SUSPECT
    return found
