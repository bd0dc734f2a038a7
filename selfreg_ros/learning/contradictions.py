"""Steps of the log that a chart without noise cannot have produced.

Each is an accident or a change in the world, and then the same steps go well another time; or two
places are charted as one, and then they never do.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from selfreg_ros.jit import inline, kernel, widen
from selfreg_ros.learning.chart import Chart
from selfreg_ros.learning.forks import drop_forks
from selfreg_ros.learning.log import Steps
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE

REPLAYED = 10  # states passed before a surprise that its replay passes again
LONGEST_WAY = 64  # moves in which they are passed
LATEST = 256  # contradictions that are looked into
CERTAIN = 3  # failures of one way, without a success, that are no accident

LOST, HELD, BROKE = range(3)
# `first` and `next` chain the tries of one transition.
MOVE = np.dtype(
    [(name, np.int32) for name in ("time", "source", "action", "seen", "result", "first", "next")]
)
FAULT = ["source", "action", "seen"]  # the fields that make two broken moves the same fault


class Contradiction(NamedTuple):
    """A way through the chart that has never ended as the chart says."""

    way: np.ndarray  # MOVE; the last one broke
    astray: int  # the move from which the rest has never held; before it, nothing is proved
    certain: bool


def contradictions(
    chart: Chart, blocked: np.ndarray, steps: Steps, states: np.ndarray
) -> list[Contradiction]:
    """The unexplained ones, latest first. `blocked[symbol, action]` tells the walls."""
    moves = retrace(chart, blocked, steps, states)[1]
    found, accidents = [], set()
    # A way that only goes round a few states may hide a count of its laps.
    far = min(REPLAYED, max(1, chart.size // 2))
    for end in np.flatnonzero(moves["result"] == BROKE)[::-1][:LATEST].tolist():
        fault = moves[FAULT][end].item()
        if fault in accidents:
            continue
        length, passed = _way_to(moves, end)
        agreed, certain = _compare(moves, end, length)
        if agreed < length:
            way = moves[end - length + 1 : end + 1]
            found.append((fault, Contradiction(way, length - 1 - agreed, certain)))
        elif passed >= far:  # a long way has gone both well and badly, so it is not the cause
            accidents.add(fault)
    return [contradiction for fault, contradiction in found if fault not in accidents]


def clear_doubts(chart: Chart, way: np.ndarray) -> None:
    """Drop the second outcomes and the trouble that a way's fault has left along it."""
    drop_forks(chart, way["source"], way["action"])
    chart.cells["trouble"][way["source"]] = 0


@kernel
def retrace(
    chart: Chart, blocked: np.ndarray, steps: Steps, states: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Follow the tried transitions along the log, and its `states` wherever those fail.

    Returns each step's state, and the steps that were not into a wall.
    """
    rows, moves, count, row = states.copy(), np.empty(len(states), MOVE), 0, NO_STATE
    for time in range(len(states)):
        source, action, seen, result = row, steps.actions[time], steps.symbols[time], LOST
        row = NO_STATE if min(source, action) < 0 else widen(chart.links[source, action].target)
        if row != NO_STATE:
            result = HELD if _shows(chart, row, seen) else BROKE
        if result != HELD:
            row = widen(states[time])
            row = row if 0 <= row < chart.totals[0].size and _shows(chart, row, seen) else NO_STATE
        rows[time] = row
        if not (
            row == source and result != BROKE and action != NO_ACTION and blocked[seen, action]
        ):
            move, count = moves[count], count + 1
            move.time, move.source, move.action = time, source, action
            move.seen, move.result = seen, result
    _chain(moves[:count], np.full(chart.links.shape, -1, np.int32))
    return rows, moves[:count]


@inline
def _chain(moves: np.ndarray, firsts: np.ndarray) -> None:
    for place in range(len(moves) - 1, -1, -1):
        move = moves[place]
        if move.result != LOST:
            move.next, firsts[move.source, move.action] = firsts[move.source, move.action], place
    for move in moves:
        move.first = -1 if move.result == LOST else firsts[move.source, move.action]


@inline
def _shows(chart: Chart, state: int, seen: int) -> bool:
    return chart.cells[state].symbol < 0 or chart.cells[state].symbol == seen


@kernel
def _way_to(moves: np.ndarray, end: int) -> tuple[int, int]:
    """How many moves held, back from this one as far as a replay goes; if all, how many states."""
    passed, length = {moves[end].source}, 1
    while length < LONGEST_WAY and len(passed) < REPLAYED:
        if moves[end - length].result != HELD:
            return length, 0
        passed.add(moves[end - length].source)
        length += 1
    return length, len(passed)


@kernel
def _compare(moves: np.ndarray, end: int, length: int) -> tuple[int, bool]:
    """How much of a way's end has ever held, and whether one move more is certain not to."""
    failures, agreed, held, recurs = np.zeros(length + 1, np.int64), 0, False, False
    other = moves[end].first
    while other >= 0:
        shared = _shared(moves, end, other, length)
        if moves[other].result == HELD:
            agreed, held = max(agreed, shared), True
        elif moves[other].seen == moves[end].seen:
            failures[shared] += 1
            recurs |= held  # or the world may have changed between the failures and the rest
        other = moves[other].next
    return agreed, recurs and failures[agreed + 1 :].sum() >= CERTAIN


@inline
def _shared(moves: np.ndarray, end: int, other: int, length: int) -> int:
    """How many moves two ways have in common, back from their ends."""
    for back in range(length):
        one, two = moves[end - back], moves[other - back]
        if one.source != two.source or one.action != two.action or (back and two.result != HELD):
            return back
    return length
