"""Fold the log into a machine by evidence alone, for worlds in which no law places a state.

Every step starts as a node of its own. Steps with one history are merged first. Nodes that differ
from all states so far then become states, and the others are merged into them, surest first. A
merge brings all that follows from it, and the log can veto it; so one more fold undoes any mistake.
"""

from __future__ import annotations

import heapq

import numpy as np

from selfreg_ros.jit import inline, kernel
from selfreg_ros.learning.merging import root
from selfreg_ros.learning.nodes import NONE, VETO, Nodes, join, part, promote
from selfreg_ros.model.graph import mixed
from selfreg_ros.model.hmm import NO_ACTION

HISTORIES = (0, 1, 2, 3, 4, 6, 9)  # lengths of the histories that steps are grouped by
GROUP_EVIDENCE = 11.0  # nats that merge a group
MATCH_WORTH = 0.5  # nats that any symbol matched in a group is worth at least, for Occam's sake
LEVELS = (7.0, 4.0, 2.0, 0.0)  # log odds at which merges are accepted, in turn
HOMING = 5.0  # further nats for a step that no transition from a state leads to
LEAST_HISTORY = 3.0  # nats of those that must come from before it, as paths converge afterwards
HEAVY = 3  # steps in a node that make it worth placing, wherever it is


@kernel
def merge_histories(nodes: Nodes, actions: np.ndarray) -> None:
    """A history after which the world always goes on alike is a homing sequence."""
    count = len(actions)
    keys, past, depth = nodes.each.symbol.astype(np.int64), np.zeros(count), 0
    for length in HISTORIES:
        while depth < length:
            for time in range(count - 1, -1, -1):
                if actions[time] == NO_ACTION:
                    keys[time], past[time] = mixed(time, depth), 0.0
                else:
                    step = mixed(actions[time], nodes.each[time].symbol)
                    keys[time] = mixed(keys[time - 1], step)
                    past[time] = past[time - 1] + nodes.each[time].gain
            depth += 1
        firsts, sizes, following = _groups(keys)
        for group in np.argsort(-sizes, kind="mergesort"):
            first, mark = firsts[group], nodes.tally[0].journal
            evidence, member = 0.0, following[first]
            while member != NONE and evidence > VETO:
                if root(nodes.each.parent, member) != root(nodes.each.parent, first):
                    evidence += min(past[first], GROUP_EVIDENCE - 2.0) / (1 + (evidence > 0))
                    evidence += join(nodes, member, first, MATCH_WORTH, False)
                member = following[member]
            if evidence < GROUP_EVIDENCE:
                part(nodes, mark)
            nodes.tally[0].journal = 0


@kernel
def _groups(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of the keys that occur twice or more: a first place and a count; and each place's next."""
    mask = (2 << int(np.log2(len(keys)) + 1)) - 1
    firsts, sizes = np.full(mask + 1, NONE), np.zeros(mask + 1, np.int64)
    following = np.empty(len(keys), np.int64)
    for place, key in enumerate(keys):
        slot = mixed(key, 0) & mask
        while firsts[slot] != NONE and keys[firsts[slot]] != key:
            slot = (slot + 1) & mask
        following[place], firsts[slot] = firsts[slot], place
        sizes[slot] += 1
    return firsts[sizes > 1], sizes[sizes > 1], following


@kernel
def grow_states(nodes: Nodes, actions: np.ndarray) -> None:
    """Leaves in `guess` and `odds` where each node that is no state most likely belongs."""
    promote(nodes, np.argmax(nodes.each.weight * (nodes.each.parent == np.arange(len(actions)))))
    for level in LEVELS:
        busy = True
        while busy:
            _weigh_priors(nodes)
            busy = _place_fringe(nodes, actions, level) or _home(nodes, actions, level)


@kernel
def _weigh_priors(nodes: Nodes) -> None:
    """From the states so far: how often a transition leads somewhere new, or where another does."""
    each, tally = nodes.each, nodes.tally[0]
    states = nodes.states[: tally.states]
    entries, resolved = np.zeros(len(each), np.int64), 0
    for action in range(nodes.children.shape[1]):
        own, known, collisions = np.zeros(len(states), np.int64), 0, 0
        for state in states:
            child = nodes.children[state, action]
            number = NONE if child == NONE else each[root(each.parent, child)].state
            if number != NONE:
                collisions, known = collisions + own[number], known + 1
                own[number] += 1
                entries[number] += 1
        resolved += known
        nodes.converge[action] = (collisions + 1) / (known * (known - 1) / 2 + 20)
    tally.novelty = ((entries[: len(states)] <= 1).sum() + 0.5) / (resolved + 2)  # Good and Turing
    tally.novelty = min(tally.novelty, 0.9)


@kernel
def _place_fringe(nodes: Nodes, actions: np.ndarray, level: float) -> bool:
    each, tally = nodes.each, nodes.tally[0]
    queue = [(np.int64(0), np.int64(0))][:0]
    queued = np.zeros(len(each), np.bool_)
    for node in range(len(each)):
        heavy = each[node].parent == node and each[node].weight >= HEAVY
        if heavy or (level == 0.0 and actions[node] == NO_ACTION):
            _enqueue(nodes, queue, queued, node)
    expanded, busy = 0, False
    while True:
        for state in nodes.states[expanded : tally.states]:
            for child in nodes.children[state]:
                _enqueue(nodes, queue, queued, child)
        expanded = tally.states
        if not queue:
            return busy
        node = heapq.heappop(queue)[1]
        if each[node].parent != node or each[node].state != NONE:
            continue
        _guess(nodes, node)
        if each[node].guess == NONE and each[node].weight >= tally.least_weight:
            promote(nodes, node)
            busy = True
        elif each[node].guess != NONE and each[node].odds > level:
            join(nodes, node, each[node].guess, 0.0, False)
            tally.journal, busy = 0, True


@kernel
def _enqueue(nodes: Nodes, queue: list[tuple[int, int]], queued: np.ndarray, node: int) -> None:
    if node != NONE:
        node = root(nodes.each.parent, node)
        if nodes.each[node].state == NONE and not queued[node]:
            queued[node] = True
            heapq.heappush(queue, (-np.int64(nodes.each[node].weight), np.int64(node)))


@inline
def _guess(nodes: Nodes, node: int) -> None:
    """The likeliest state, and its log odds against all the others and a new one."""
    each, novelty = nodes.each, nodes.tally[0].novelty
    best, top, rest, lookalikes = NONE, VETO, 0.0, 0
    state = nodes.first_state[each[node].symbol]
    while state != NONE:
        evidence = min(join(nodes, node, state, 0.05, True), 200.0)
        part(nodes, 0)
        if evidence > -1.0:
            rest += np.exp(min(evidence, top))
            if evidence > top:
                best, top = state, evidence
        lookalikes += 1
        state = each[state].next_state
    each[node].guess = best
    each[node].odds = top - np.log(rest + max(1, lookalikes) * novelty / (1.0 - novelty))


@kernel
def _home(nodes: Nodes, actions: np.ndarray, level: float) -> bool:
    """Merge steps into the states that their history and their future both point at."""
    each, busy = nodes.each, False
    past, since = np.zeros((2, len(each))), np.full((2, len(each)), -1)
    for time in range(1, len(each)):
        if actions[time] == NO_ACTION or each[root(each.parent, time)].state != NONE:
            continue
        best, top, side = NONE, LEAST_HISTORY, time & 1
        state = nodes.first_state[each[time - 1].symbol]
        while state != NONE:
            child = nodes.children[state, actions[time]]
            child = NONE if child == NONE else root(each.parent, child)
            if (
                child != NONE
                and each[child].state != NONE
                and each[child].symbol == each[time].symbol
            ):
                evidence = each[time].gain + past[1 - side, state] * (
                    since[1 - side, state] == time - 1
                )
                if since[side, child] != time or evidence > past[side, child]:
                    past[side, child], since[side, child] = evidence, time
                if evidence > top:
                    best, top = child, evidence
            state = each[state].next_state
        if best != NONE:
            if top + join(nodes, time, best, 0.0, False) > level + HOMING:
                nodes.tally[0].journal, busy = 0, True
            part(nodes, 0)
    return busy
