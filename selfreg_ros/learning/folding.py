"""Fold the log into a machine by evidence alone, for worlds in which no law places a state.

Every step starts as a node of its own. After the first merges (`seeding`), nodes that differ
from all states so far then become states, and the others are merged into them, surest first. A
merge brings all that follows from it, and the log can veto it; so one more fold undoes any mistake.
"""

from __future__ import annotations

import heapq

import numpy as np

from selfreg_ros.jit import inline, kernel, widen
from selfreg_ros.learning.merging import root
from selfreg_ros.learning.nodes import NONE, Nodes, join, part, promote
from selfreg_ros.model.hmm import NO_ACTION

LEVELS = (7.0, 4.0, 2.0, 0.0)  # log odds at which merges are accepted, in turn
HOMING = 6.0  # further nats for a step that no transition from a state leads to
LEAST_HISTORY = 3.0  # nats of those that must come from before it, as paths converge afterwards
TIE_BREAK = 0.05  # nats that even a foregone match is worth
HEAVY = 3  # steps in a node that make it worth placing, wherever it is


@kernel
def grow_states(nodes: Nodes, actions: np.ndarray) -> None:
    """Leaves in `guess` and `odds` where each node that is no state most likely belongs."""
    promote(
        nodes,
        widen(np.argmax(nodes.each["weight"] * (nodes.each["parent"] == np.arange(len(actions))))),
    )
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
            number = NONE if child == NONE else each[root(each["parent"], child)].state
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
    queue = [(widen(0), widen(0))][:0]
    queued = np.zeros(len(each), np.bool_)
    for node in range(len(each)):
        heavy = each[node].parent == node and each[node].weight >= HEAVY
        if heavy or (level == 0.0 and actions[node] == NO_ACTION):
            _enqueue(nodes, queue, queued, node)
    expanded, busy = 0, False
    while True:
        for state in nodes.states[expanded : tally.states]:
            for child in nodes.children[state]:
                if child != NONE:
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
    node = root(nodes.each["parent"], node)
    if nodes.each[node].state == NONE and not queued[node]:
        queued[node] = True
        heapq.heappush(queue, (-widen(nodes.each[node].weight), widen(node)))


@inline
def _guess(nodes: Nodes, node: int) -> None:
    """The likeliest state, and its log odds against all the others and a new one."""
    each, novelty = nodes.each, nodes.tally[0].novelty
    best, top, rest, lookalikes = NONE, 0.0, 0.0, 0
    state = nodes.first_state[each[node].kind]
    while state != NONE:
        evidence = min(join(nodes, node, state, TIE_BREAK, True), 200.0)
        part(nodes, 0)
        if evidence > -1.0:
            weight = np.exp(evidence)
            rest += min(weight, top)
            if weight > top:
                best, top = state, weight
        lookalikes, state = lookalikes + 1, each[state].next_state
    rest += max(1, lookalikes) * novelty / (1.0 - novelty)
    each[node].guess, each[node].odds = best, np.log(max(top, 1e-30) / rest)


@kernel
def _home(nodes: Nodes, actions: np.ndarray, level: float) -> bool:
    """Merge steps into the states that their history and their future both point at."""
    each, busy = nodes.each, False
    past, since = np.zeros((2, len(each))), np.full((2, len(each)), -1)
    for time in range(1, len(each)):
        if actions[time] == NO_ACTION or each[root(each["parent"], time)].state != NONE:
            continue
        best, top, side = NONE, LEAST_HISTORY, time & 1
        state = nodes.first_state[each[time - 1].kind]
        while state != NONE:
            child = nodes.children[state, actions[time]]
            fits = child != NONE and each[child].symbol == each[time].symbol
            child = root(each["parent"], child) if fits else NONE
            if fits and each[child].state != NONE:
                evidence = each[time].gain + past[1 - side, state] * (
                    since[1 - side, state] == time - 1
                )
                if since[side, child] != time or evidence > past[side, child]:
                    past[side, child], since[side, child] = evidence, time
                if evidence > top:
                    best, top = child, evidence
            state = each[state].next_state
        if best != NONE:
            if top + join(nodes, time, best, 0.0, True) > level + HOMING:
                nodes.tally[0].journal, busy = 0, True
            part(nodes, 0)
    return busy
