"""The law "states that agree on some actions agree on the others", as a prior for the fold.

It holds wherever a symbol reports the last event rather than the place, as in protocols.
"""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import inline, kernel
from selfreg_ros.learning.merging import root
from selfreg_ros.learning.nodes import NONE, Nodes

AGREEMENTS = 3  # actions on which two states must agree to count as siblings
MOST_TRUST = 0.97


@kernel
def weigh_kinship(nodes: Nodes) -> None:
    """Table the states' successors, and note the share of states that have a sibling."""
    each, table, tally = nodes.each, nodes.table, nodes.tally[0]
    size, related, judged = min(tally.states, len(table)), 0, 0
    for number in range(size):
        for action in range(table.shape[1]):
            child = nodes.children[nodes.states[number], action]
            state = NONE if child == NONE else each[root(each.parent, child)].state
            table[number, action] = state if state < size else NONE
    for one in range(size):
        found = False
        for other in range(size):
            found |= one != other and _likeness(nodes, one, other)[0] >= AGREEMENTS
        related, judged = related + found, judged + (_likeness(nodes, one, one)[0] >= AGREEMENTS)
    tally.kinship = related / (judged + 3)


@inline
def _likeness(nodes: Nodes, one: int, other: int) -> tuple[int, float]:
    """How many actions two states agree on, and the odds that gives; nothing if they disagree."""
    agreements, odds = 0, 1.0
    for action in range(nodes.table.shape[1]):
        left, right = nodes.table[one, action], nodes.table[other, action]
        if left != NONE and right != NONE:
            if left != right:
                return 0, 0.0
            agreements, odds = agreements + 1, odds / nodes.converge[action]
    return agreements, odds


@inline
def consult_siblings(nodes: Nodes, source: int, action: int) -> float:
    """Put in `shares` the chance that a transition leads to each state; return what is left."""
    tally, shares = nodes.tally[0], nodes.shares
    size, total = min(tally.states, len(shares)), 0.0
    for number in range(len(shares)):
        shares[number] = 0.0
    for other in range(size if 0 <= source < size and tally.kinship > 0.0 else 0):
        if other != source and nodes.table[other, action] != NONE:
            odds = _likeness(nodes, source, other)[1] * tally.kinship / (1 - tally.kinship) / size
            shares[nodes.table[other, action]] += odds
            total += odds
    trust = min(total / (1.0 + total), MOST_TRUST)
    for number in range(size if total > 0.0 else 0):
        shares[number] *= trust / total
    return 1.0 - trust
