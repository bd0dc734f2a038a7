"""Turn the chart, with the best rival laid over it, into rows of the model."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from selfreg_ros.jit import inline, kernel
from selfreg_ros.learning.chart import (
    RANDOM,
    UNSEEN,
    Chart,
    is_chance,
    slot_of,
    state_at,
    successor,
    tried_target,
)
from selfreg_ros.learning.commit import FIRM_VOTES, NEW, RANDOM_LOOKS, commit
from selfreg_ros.learning.log import Steps
from selfreg_ros.learning.merging import find_twin
from selfreg_ros.learning.priors import Priors
from selfreg_ros.learning.runs import suspicion
from selfreg_ros.model.hmm import NO_STATE
from selfreg_ros.model.rows import (
    ANY_SYMBOL,
    CERTAIN,
    CONFIRM,
    EDGE,
    EXPLORE,
    PROVISIONAL,
    SETTLED,
    STATE,
    VERIFY,
)

CLEARED = -1.0  # nats; suspicion of a hidden state below which a transition is left alone


class Edition(NamedTuple):
    """What the rows need beyond the chart."""

    alphabet: np.ndarray
    ids: np.ndarray  # of the first states; later ones have their number plus `id_offset`
    id_offset: int
    cut_off: np.ndarray  # of the first states: those out of reach, which have no open ends
    states: np.ndarray  # the rows as last published; an unchanged one is left out
    edges: np.ndarray


@kernel
def render(
    chart: Chart,
    priors: Priors,
    steps: Steps,
    path: np.ndarray,
    edition: Edition,
    stale: np.ndarray,
    search: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, int, int, int]:
    """Rows for the `stale` states and for those that `path`, the log's last steps, bears on.

    Returns the changed rows, states and edges; the states to look at again next time; the model's
    size; and two states that are one, if `search` finds any.
    """
    committed, totals = chart.totals[0].size, chart.totals.copy()
    visited = path["state"][path["state"] != NO_STATE]
    cells, links = chart.cells[visited], chart.links[visited]
    base = len(steps.symbols) - len(path)
    for i in range(1, len(path)):
        action, seen = steps.actions[base + i], steps.symbols[base + i]
        commit(chart, priors, path[i - 1].state, action, path[i], seen)
    size, touched = chart.totals[0].size, _surroundings(chart, priors, visited)
    rows = np.concatenate((touched, stale))
    states, edges = np.empty(len(rows), STATE), np.empty((len(rows), chart.links.shape[1]), EDGE)
    again, count, kept = np.concatenate((touched, rows)), 0, len(touched)
    for row in _distinct(rows):
        if row < size:
            _fill(chart, priors, edition, row, row >= committed, states[count], edges[count])
            if _leads_beyond(edges[count], committed):
                again[kept], kept = row, kept + 1
            if row >= len(edition.states) or _differs(edition, row, states[count], edges[count]):
                rows[count] = row
                count += 1
    state, twin = NO_STATE, NO_STATE
    if search:
        state = _landmark(chart, priors, visited[-8:])
        twin = find_twin(chart, priors, state)
    for i in range(len(path) - 1, 0, -1):
        slot = slot_of(chart, path[i].pose) if path[i].marks & NEW else -1
        if slot >= 0 and chart.slots[slot] == path[i].state:
            chart.slots[slot] = NO_STATE
    for i, row in enumerate(visited):
        chart.cells[row] = cells[i]
        for action in range(links.shape[1]):
            chart.links[row, action] = links[i, action]
    chart.totals[0] = totals[0]
    return rows[:count], states[:count], edges[:count], again[:kept], size, state, twin


@kernel
def _distinct(values: np.ndarray) -> np.ndarray:
    mask = (2 << int(np.log2(len(values) + 1) + 1)) - 1
    table, kept, count = np.full(mask + 1, -1, np.int32), np.empty_like(values), 0
    for value in values:
        slot = value * 40503 & mask
        while table[slot] != -1 and table[slot] != value:
            slot = (slot + 1) & mask
        if table[slot] == -1:
            table[slot], kept[count] = value, value
            count += 1
    return kept[:count]


@kernel
def _surroundings(chart: Chart, priors: Priors, visited: np.ndarray) -> np.ndarray:
    """The states, and those one step before them, whose inferred transitions they decide."""
    visited = _distinct(visited)
    near = np.empty(len(visited) * (1 + chart.links.shape[1]), np.int32)
    near[: len(visited)] = visited
    count = len(visited)
    for state in visited:
        cell = chart.cells[state]
        for action in range(chart.links.shape[1]):
            phase = (cell.phase - priors.actions[action].turns) % len(priors.motions)
            before = state_at(chart, cell.pose - priors.motions[phase, action].shift, state)
            if before != NO_STATE:
                near[count] = before
                count += 1
    return _distinct(near[:count])


@inline
def _leads_beyond(edges: np.ndarray, committed: int) -> bool:
    """Whether a row names a provisional state, which may be gone at the next step."""
    beyond = False
    for edge in edges:
        beyond |= max(edge.target, edge.second) >= committed
    return beyond


@inline
def _landmark(chart: Chart, priors: Priors, states: np.ndarray) -> int:
    """The state with the fewest look-alikes, going by how rarely its symbol repeats."""
    best, least = states[len(states) - 1], np.inf
    for state in states:
        symbol, common = chart.cells[state].symbol, 0.0
        for action in range(len(priors.actions) if symbol >= 0 else 0):
            common += priors.rules[symbol, action].arrival
        if symbol >= 0 and common <= least:
            best, least = state, common
    return best


@inline
def _fill(
    chart: Chart,
    priors: Priors,
    edition: Edition,
    row: int,
    provisional: bool,
    state: np.void,
    edges: np.ndarray,
) -> None:
    symbol = chart.cells[row].symbol
    state["id"] = edition.ids[row] if row < len(edition.ids) else row + edition.id_offset
    state["symbol"] = edition.alphabet[symbol] if symbol >= 0 else 0
    state["flags"] = PROVISIONAL * provisional + ANY_SYMBOL * (symbol < 0)
    cut_off = row < len(edition.cut_off) and edition.cut_off[row]
    for action in range(len(edges)):
        link, edge = chart.links[row, action], edges[action]
        edge.target, edge.tries = successor(chart, priors, row, action), link.tries
        edge.share = 0 if edge.target == NO_STATE else round(CERTAIN * link.trust)
        edge.second, edge.second_share, edge.lookalike = NO_STATE, 0, link.lookalike
        if link.wanted and link.other != NO_STATE:
            edge.lookalike = link.other  # a retry proves nothing unless it tells the two apart
        if is_chance(link):
            edge.tries += link.other_tries
            edge.second, edge.second_share = link.other, CERTAIN * link.other_tries // edge.tries
            edge.share = CERTAIN - edge.second_share
        edge.need = SETTLED if cut_off else _need(chart, priors, row, action, edge.target)


@inline
def _need(chart: Chart, priors: Priors, row: int, action: int, target: int) -> int:
    link, cell = chart.links[row, action], chart.cells[row]
    if not priors.charted:
        return (
            EXPLORE if link.wanted else VERIFY if not link.tries or link.lookalike >= 0 else SETTLED
        )
    tried = tried_target(chart, priors, row, action) != NO_STATE
    unsure = cell.symbol >= 0 and not priors.rules[cell.symbol, action].sure
    if target == NO_STATE or (unsure and (target == row or not tried)) or link.streak == 1:
        return EXPLORE if not (tried and is_chance(link) and not link.wanted) else SETTLED
    # A state is seen again most cheaply by a step that can be taken back.
    handy = target == row or priors.actions[action].undoer >= 0
    if handy and chart.cells[target].symbol == UNSEEN:
        return EXPLORE
    there = chart.cells[target]
    if handy and there.symbol == RANDOM and there.changes < RANDOM_LOOKS:
        return VERIFY  # a burst of noise looks the same at first
    if not tried:
        doubtful = link.target != NO_STATE or cell.changed_at > 0 or cell.symbol < 0
        # Where the laws have failed once, a hidden exception is likelier among the moves.
        return CONFIRM if doubtful or (target != row and chart.totals[0].seams) else VERIFY
    if link.wanted:
        return CONFIRM
    if priors.slip > 0.0 and target != row and link.stalls > 0:
        # Going to and fro would never pass a hidden look-alike; a crossing of its run tells.
        timed = priors.actions[action].undoer >= 0 and link.stalls <= link.tries
        if not timed and suspicion(link, priors.slip) > CLEARED:
            return VERIFY
    weak = there.symbol >= 0 and there.votes < FIRM_VOTES
    return VERIFY if link.lookalike >= 0 or (handy and weak and priors.noise > 0.0) else SETTLED


@inline
def _differs(edition: Edition, row: int, state: np.void, edges: np.ndarray) -> bool:
    old = edition.states[row]
    differs = old.id != state["id"] or old.symbol != state["symbol"] or old.flags != state["flags"]
    for action in range(len(edges)):
        was, now = edition.edges[row, action], edges[action]
        differs |= was.target != now.target or was.share != now.share or was.second != now.second
        differs |= was.tries != now.tries or was.need != now.need or was.lookalike != now.lookalike
    return differs
