"""The log's steps as nodes of a graph, with merges that can be tried and taken back."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from selfreg_ros.jit import inline, leaf
from selfreg_ros.learning.log import Steps
from selfreg_ros.learning.merging import root
from selfreg_ros.model.hmm import NO_ACTION

NONE = -1
VETO = -1e9  # the evidence for a merge that the log contradicts
CONVERGE = 0.03  # chance that an action leads two states to one, until there are states to count
HOPELESS = -12.0  # nats at which a forgiving merge is given up

NODE = np.dtype(
    [
        ("parent", np.int32),
        ("symbol", np.int32),
        ("kind", np.int32),  # only nodes of one kind can merge: its symbol, or 0 for all
        ("weight", np.int32),  # steps merged into it
        ("state", np.int32),  # its number, if it is a state
        ("next_state", np.int32),  # of the same kind
        ("guess", np.int32),
        ("gain", np.float32),  # nats that its symbol is worth when it matches another's
        ("odds", np.float32),
    ]
)
TALLY = np.dtype(
    [
        *((name, np.int64) for name in ("states", "journal", "least_weight")),
        *((name, np.float64) for name in ("novelty", "penalty")),
    ]
)


class Nodes(NamedTuple):
    each: np.ndarray  # (steps,) NODE
    children: np.ndarray  # (steps, actions)
    states: np.ndarray  # the nodes that are states, in order
    first_state: np.ndarray  # (kinds,)
    converge: np.ndarray  # (actions,) chance that it leads two states to one
    branches: np.ndarray  # (actions,) scratch
    pending: np.ndarray  # scratch
    journal: np.ndarray  # rows of node, action or NONE for a merge, and the old child
    tally: np.ndarray  # (1,) TALLY

    @classmethod
    def chain(
        cls, steps: Steps, n_symbols: int, n_actions: int, penalty: float, siblings: bool
    ) -> Nodes:
        """`penalty` is the nats that a contradiction costs; if infinite, it is a veto.

        With `siblings`, a symbol belongs to the transition, and nodes merge whatever they show.
        """
        count, gains = len(steps.symbols), steps.surprisals()
        each, tally = np.zeros(count, NODE), np.zeros(1, TALLY)
        each["parent"], each["symbol"], each["gain"] = np.arange(count), steps.symbols, gains
        each["weight"], each["state"], each["guess"], each["odds"] = 1, NONE, NONE, np.inf
        each["kind"] = 0 if siblings else steps.symbols
        children = np.full((count, n_actions), NONE, np.int32)
        times = np.flatnonzero(steps.actions != NO_ACTION)
        children[times - 1, steps.actions[times]] = times
        # Where symbols may lie, one sighting does not make a state.
        tally[["least_weight", "penalty"]] = 1 if penalty == np.inf else 3, penalty
        return cls(
            each,
            children,
            np.empty(count, np.int32),
            np.full(n_symbols, NONE, np.int32),
            np.full(n_actions, CONVERGE),
            np.zeros(n_actions),
            np.empty((count + n_actions, 5), np.int32),
            np.empty((4 * count + 4 * n_actions, 3), np.int32),
            tally,
        )


@inline
def promote(nodes: Nodes, node: int) -> None:
    tally, record = nodes.tally[0], nodes.each[node]
    nodes.states[tally.states], record.state, record.odds = node, tally.states, np.inf
    record.next_state, nodes.first_state[record.kind] = nodes.first_state[record.kind], node
    tally.states += 1


@leaf
def join(nodes: Nodes, one: int, other: int, least_gain: float, wary: bool) -> float:
    """Merge two nodes and their futures, and return the evidence for it in nats.

    If `wary`, each action's share allows for two different states that it leads to one.
    """
    each, children, pending, tally = nodes.each, nodes.children, nodes.pending, nodes.tally[0]
    parents, n_actions = each["parent"], children.shape[1]
    for action in range(n_actions):
        nodes.branches[action] = 0.0
    pending[0, 0], pending[0, 1], pending[0, 2] = one, other, NONE
    head, tail, total, against = 0, 1, 0.0, 0.0
    while head < tail:
        gone, kept, branch = (
            root(parents, pending[head, 0]),
            root(parents, pending[head, 1]),
            pending[head, 2],
        )
        gain = max(each[pending[head, 0]].gain, least_gain) if head else 0.0
        clash = head > 0 and each[pending[head, 0]].symbol != each[pending[head, 1]].symbol
        head += 1
        if each[gone].state != NONE or (
            each[kept].state == NONE and each[gone].weight > each[kept].weight
        ):
            gone, kept = kept, gone
        if clash or (gone != kept and each[gone].state != NONE):
            against += tally.penalty * (
                1 if gone == kept else min(each[gone].weight, each[kept].weight)
            )
            if head == 1 or total - against < HOPELESS:
                return VETO
            if (
                each[root(parents, pending[head - 1, 0])].weight
                > each[root(parents, pending[head - 1, 1])].weight
            ):
                _set_child(nodes, pending[head - 1, 3], pending[head - 1, 4], pending[head - 1, 0])
            continue
        total += gain
        if branch != NONE:
            nodes.branches[branch] += gain
        if gone == kept:
            continue
        if tally.journal + 2 * n_actions >= len(nodes.journal) or tail + n_actions > len(pending):
            return VETO
        _note(nodes, gone, NONE, NONE)
        parents[gone] = kept
        each[kept].weight += each[gone].weight
        for action in range(n_actions):
            child = children[gone, action]
            if child != NONE and children[kept, action] == NONE:
                _set_child(nodes, kept, action, child)
            elif child != NONE:
                pending[tail, 0], pending[tail, 1] = child, children[kept, action]
                pending[tail, 2] = action if branch == NONE else branch
                pending[tail, 3], pending[tail, 4] = kept, action
                tail += 1
    if wary:
        total = min(0.0, total - against) if against > 0.0 else 0.0
        for action in range(n_actions):
            if nodes.branches[action] > 0.0:
                converge = nodes.converge[action]
                total -= np.log(converge + (1.0 - converge) * np.exp(-nodes.branches[action]))
        return total if against == 0.0 else min(total, _sum(nodes.branches) - against)
    return total - against


@inline
def _sum(values: np.ndarray) -> float:
    total = 0.0
    for value in values:
        total += value
    return total


@inline
def _set_child(nodes: Nodes, node: int, action: int, child: int) -> None:
    if nodes.tally[0].journal < len(nodes.journal):
        _note(nodes, node, action, nodes.children[node, action])
        nodes.children[node, action] = child


@inline
def _note(nodes: Nodes, node: int, action: int, old: int) -> None:
    row = nodes.tally[0].journal
    nodes.journal[row, 0], nodes.journal[row, 1], nodes.journal[row, 2] = node, action, old
    nodes.tally[0].journal += 1


@leaf
def part(nodes: Nodes, mark: int) -> None:
    """Take back what was merged since the journal had `mark` rows."""
    tally, each = nodes.tally[0], nodes.each
    while tally.journal > mark:
        tally.journal -= 1
        node, action = nodes.journal[tally.journal, 0], nodes.journal[tally.journal, 1]
        if action == NONE:
            each[each[node].parent].weight -= each[node].weight
            each[node].parent = node
        else:
            nodes.children[node, action] = nodes.journal[tally.journal, 2]
