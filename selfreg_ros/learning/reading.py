"""Read a chart off a finished fold."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import kernel
from selfreg_ros.learning.chart import CHANCE_SHARE, Chart
from selfreg_ros.learning.commit import JUMPED, SECOND, SLIPPED
from selfreg_ros.learning.draft import blank_trail
from selfreg_ros.learning.log import Steps
from selfreg_ros.learning.merging import root
from selfreg_ros.learning.nodes import NONE, Nodes
from selfreg_ros.learning.rivals import Trail
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE

TRUSTED = 2.5  # log odds at which a transition's target needs no more tries
ENOUGH_TRIES = 3  # after which a likely one is left to the audit


def read_off(nodes: Nodes, steps: Steps, n_symbols: int) -> tuple[Chart, np.ndarray, Trail, int]:
    """The chart, each state's family, the trail, and how many steps contradict the chart.

    A family is a state of the fold. It has one state in the chart for each symbol that it shows.
    """
    members, targets, shown, odds, tries = _families(nodes, steps.actions)
    keys = np.where(targets == NONE, -1, targets * n_symbols + shown)
    placed = np.where(members == NONE, -1, members * n_symbols + steps.symbols)
    founders = nodes.states[: len(targets)]
    states = np.union1d(keys[keys >= 0], placed[founders])
    families, symbols = np.divmod(states, n_symbols)

    def number(wanted: np.ndarray) -> np.ndarray:
        places = np.searchsorted(states, wanted).clip(max=len(states) - 1)
        return np.where(states[places] == wanted, places, NO_STATE)

    chart, trail = Chart.blank(targets.shape[1], len(states)), blank_trail(len(members))
    doubtful = (odds < TRUSTED) & ((tries < ENOUGH_TRIES) | (odds <= 0))
    # The filter spreads what is not trusted over all states, whatever they show.
    trust = np.where(doubtful, 1 / (1 + n_symbols * np.exp(-odds.clip(-20, 20))), 1.0)
    chart.cells["symbol"], chart.links["target"] = symbols, number(keys)[families]
    chart.links["wanted"], chart.links["trust"] = doubtful[families], trust[families]
    trail.states[:] = number(placed)
    return chart, families.astype(np.int32), trail, _count(chart, steps, trail)


@kernel
def _families(nodes: Nodes, actions: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each step's family; and each transition's target, symbol, log odds and tries."""
    each, shape = nodes.each, (nodes.tally[0].states, nodes.children.shape[1])
    members, odds = np.empty(len(each), np.int64), np.full(shape, -np.inf)
    targets, shown, tries = np.full(shape, NONE), np.full(shape, NONE), np.full(shape, 0)
    for time in range(len(each)):
        members[time] = each[root(each["parent"], time)].state
        if actions[time] != NO_ACTION and members[time - 1] != NONE:
            tries[members[time - 1], actions[time]] += 1
    for family in range(shape[0]):
        for action in range(shape[1]):
            child, least = nodes.children[nodes.states[family], action], np.inf
            if child == NONE:
                continue
            shown[family, action] = each[child].symbol
            while each[child].parent != child:
                least, child = min(least, each[child].odds), each[child].parent
            if each[child].state == NONE:
                least, child = min(each[child].odds, 0.0), each[child].guess
            if child != NONE:
                targets[family, action], odds[family, action] = each[child].state, least
    return members, targets, shown, odds, tries


@kernel
def _count(chart: Chart, steps: Steps, trail: Trail) -> int:
    accidents = 0
    for time, state in enumerate(trail.states):
        action = steps.actions[time]
        source = NO_STATE if action == NO_ACTION else trail.states[time - 1]
        if state != NO_STATE:
            chart.cells[state].votes += 1
        if source == NO_STATE:
            continue
        link = chart.links[source, action]
        if link.target == NO_STATE or link.target == state or (state == NO_STATE and link.wanted):
            link.tries += 1
            continue
        accidents += 1
        trail.marks[time] = SLIPPED if state == source else JUMPED
        if state != NO_STATE and state != source:
            link.other_tries += 1 if link.other == state else -1
            if link.other_tries <= 0:
                link.other, link.other_tries = state, 1
    for time in range(len(trail.states)):
        if trail.marks[time] == JUMPED:
            link = chart.links[trail.states[time - 1], steps.actions[time]]
            often = link.other_tries > max(2.0, CHANCE_SHARE * link.tries)
            if often and link.other == trail.states[time]:
                link.switches, trail.marks[time] = min(link.other_tries, 100), SECOND
                accidents -= 1
    return accidents
