"""A fold's first merges: steps with one history, and steps that an earlier fold was sure of."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import kernel
from selfreg_ros.learning.merging import root
from selfreg_ros.learning.nodes import NONE, VETO, Nodes, join, part
from selfreg_ros.model.graph import mixed
from selfreg_ros.model.hmm import NO_ACTION

HISTORIES = (12, 7, 5, 4, 3, 2)  # lengths of the histories that steps are matched by
EVIDENCE = 11.0  # nats, from history and future together, that merge two steps
HOMECOMINGS = 4  # steps that must share a homing sequence for it to be taken for one


@kernel
def merge_histories(nodes: Nodes, actions: np.ndarray) -> None:
    """Merge steps whose pasts and futures are too alike for chance."""
    each = nodes.each
    for length in HISTORIES:
        keys, past = _histories(nodes, actions, length, True)
        firsts, _, following = _groups(keys)
        for first in firsts:
            member = following[first]
            while member != NONE:
                if root(each["parent"], member) != root(each["parent"], first):
                    if past[member] + join(nodes, member, first, 0.0, True) > EVIDENCE:
                        nodes.tally[0].journal = 0
                    part(nodes, 0)
                member = following[member]


@kernel
def merge_homing(nodes: Nodes, actions: np.ndarray) -> None:
    """Merge the commonest short history after which the world always goes on alike.

    Only one: where differences are rare, each such guess may swallow a state that is rarer still.
    """
    for length in range(1, 3):
        firsts, sizes, following = _groups(_histories(nodes, actions, length, False)[0])
        for _ in range(len(sizes)):
            group = np.argmax(sizes)
            if sizes[group] < HOMECOMINGS:
                break
            sizes[group], evidence, member = 0, 0.0, following[firsts[group]]
            while member != NONE and evidence > VETO / 2:
                evidence += join(nodes, member, firsts[group], 1.0, False)
                member = following[member]
            if evidence >= HOMECOMINGS:
                nodes.tally[0].journal = 0
                return
            part(nodes, 0)


@kernel
def merge_recognised(
    nodes: Nodes, actions: np.ndarray, symbols: np.ndarray, groups: np.ndarray, solid: np.ndarray
) -> None:
    """Merge the steps that the `solid` transitions of an earlier model trace to one state.

    States in one of the `groups` count as one.
    """
    each, size = nodes.each, len(symbols)
    first, following = np.full(len(nodes.first_state), NONE), np.empty(size, np.int64)
    for state in range(size):
        following[state], first[symbols[state]] = first[symbols[state]], state
    founders, stamps = np.full(size, NONE), np.full(size, NONE)
    possible, count, past = np.empty(size, np.int64), 0, 0.0
    for time in range(len(each)):
        kept, symbol, lost = 0, each[time].symbol, actions[time] == NO_ACTION
        for i in range(0 if lost else count):
            target = solid[possible[i], actions[time]]
            lost |= target == NONE and count == 1
            if target != NONE and symbols[target] == symbol and stamps[target] != time:
                possible[kept], stamps[target] = target, time
                kept += 1
        past += max(each[time].gain, 1.0)
        if lost or kept == 0:
            kept, past, state = 0, 0.0, first[symbol]
            while state != NONE:
                possible[kept], kept, state = state, kept + 1, following[state]
        count = kept
        if count == 1 and past > np.log(1.0 + size / len(first)) + 2.0:
            if founders[groups[possible[0]]] == NONE:
                founders[groups[possible[0]]] = time
            elif join(nodes, time, founders[groups[possible[0]]], 0.0, False) >= 0.0:
                nodes.tally[0].journal = 0
            part(nodes, 0)


@kernel
def _histories(
    nodes: Nodes, actions: np.ndarray, length: int, with_start: bool
) -> tuple[np.ndarray, np.ndarray]:
    """A hash of each step's history, and the nats that the history is worth."""
    keys, past = np.zeros(len(actions), np.int64), np.zeros(len(actions))
    for time in range(len(actions)):
        earlier = time
        while earlier > time - length and actions[earlier] != NO_ACTION:
            keys[time] = mixed(mixed(keys[time], actions[earlier]), nodes.each[earlier].symbol)
            past[time] += nodes.each[earlier].gain
            earlier -= 1
        if with_start or earlier == time:
            keys[time] = mixed(keys[time], nodes.each[earlier].symbol)
    return keys, past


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
