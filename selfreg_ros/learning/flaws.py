"""Places in a chart that may be the learner's mistakes rather than the world's ways."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import kernel, widen
from selfreg_ros.learning.chart import (
    LAWLESS_TRIES,
    UNLAWFUL,
    Chart,
    is_chance,
    tried_target,
)
from selfreg_ros.learning.commit import OVERRULE
from selfreg_ros.learning.log import Steps
from selfreg_ros.learning.priors import Priors
from selfreg_ros.learning.publishing import suspicion
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE

TROUBLED = 3  # surprises that began at one state, after which its surroundings are relearned
SUSPECT = 7.0  # nats for a hidden state, with the same result
UNTIDY = 0.05  # upsets for each state, from which a chart is not to be trusted as a whole
RELEARNED = 2  # changes of symbol between a troubled state and the edge of what is relearned
FLUKE = 0.02  # chance that a run seems to be crossed in fewer steps than it takes
TOO_LONG = -1.5  # nats; a run is less often charted too long than too short
PUNCTUAL = 0.15  # chance of crossing a run without a slip, below which timing it says too little


@kernel
def troubled(chart: Chart, priors: Priors) -> np.ndarray:
    """(states,) whether each keeps going wrong."""
    found = chart.cells["trouble"][: chart.totals[0].size] >= TROUBLED
    for state in range(len(found) if priors.slip > 0.0 else 0):
        for link in chart.links[state]:
            found[state] |= link.streak >= OVERRULE and not is_chance(link)
    return found


@kernel
def stalling(chart: Chart, priors: Priors) -> np.ndarray:
    """(states, actions) whether each move fails so often that it must hide a look-alike."""
    found = np.zeros((chart.totals[0].size, chart.links.shape[1]), np.bool_)
    for state in range(len(found) if priors.slip > 0.0 else 0):
        for action, link in enumerate(chart.links[state]):
            found[state, action] = link.target != state and suspicion(link, priors.slip) > SUSPECT
    return found


@kernel
def exceptions(chart: Chart, priors: Priors) -> np.ndarray:
    """(states, actions) whether each transition has two outcomes or, under noise, breaks a law."""
    found = np.zeros((chart.totals[0].size, chart.links.shape[1]), np.bool_)
    for state in range(len(found)):
        symbol = chart.cells[state].symbol
        for action in range(found.shape[1] if symbol >= 0 else 0):
            link, undoer = chart.links[state, action], priors.actions[action].undoer
            if link.target == NO_STATE:
                continue
            blocked = priors.rules[symbol, action].blocked
            lawful = blocked if link.target == state else 1.0 - blocked
            broken = lawful < UNLAWFUL and link.tries >= LAWLESS_TRIES
            if link.target != state and undoer != NO_ACTION and lawful >= UNLAWFUL:
                back = tried_target(chart, priors, link.target, undoer)
                broken |= back != NO_STATE and back != state
            forked = is_chance(link) or link.other_tries > OVERRULE
            found[state, action] = forked or (broken and priors.noise > 0.0)
    return found


@kernel
def surroundings(chart: Chart, centres: np.ndarray) -> np.ndarray:
    """A run of look-alikes goes whole, since any of them may be the one that is wrong."""
    distance = np.where(centres, 0.0, np.inf)
    queue = [widen(state) for state in np.flatnonzero(centres)]
    for state in queue:
        for link in chart.links[state]:
            for near in (link.target, link.back):
                if near != NO_STATE:
                    alike = chart.cells[near].symbol == chart.cells[state].symbol
                    further = distance[state] + (0.25 if alike else 1.0)
                    if further <= RELEARNED and further < distance[near]:
                        distance[near] = further
                        queue.append(widen(near))
    return distance <= RELEARNED


@kernel
def time_runs(
    symbols: np.ndarray, successors: np.ndarray, steps: Steps, states: np.ndarray, slip: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A run of look-alikes that is charted too short is always left late; one too long, early.

    Returns, for each transition into a run: the steps across it (0 for no run), and the nats that
    the log's crossings give for its being too short and too long.
    """
    lengths, exits = np.zeros(successors.shape, np.int64), np.empty_like(successors)
    short, long = np.zeros(successors.shape), np.full(successors.shape, TOO_LONG)
    longest = min(np.log(PUNCTUAL) / np.log1p(-slip), 32.0)
    for state in range(len(symbols)):
        for action in range(successors.shape[1]):
            first = last = successors[state, action]
            if first == NO_STATE or symbols[first] == symbols[state]:
                continue
            length = 1
            while last != NO_STATE and symbols[last] == symbols[first] and length <= longest:
                last, length = successors[last, action], length + 1
            if last != NO_STATE and 2 < length <= longest:
                lengths[state, action], exits[state, action] = length, last
    for time in range(len(states) - 1):
        state, action = states[time], steps.actions[time + 1]
        if not 0 <= state < len(symbols) or action == NO_ACTION:
            continue
        end = time + lengths[state, action]
        if time < end < len(states) and (steps.actions[time + 1 : end + 1] == action).all():
            punctual = min((1.0 - slip) ** (end - time), 0.7)  # noise can hide an arrival too
            there = exits[state, action]
            early = steps.symbols[end - 1] == symbols[there]
            on_time = not early and states[end] == there and steps.symbols[end] == symbols[there]
            seen, missed = np.log(FLUKE / punctual), np.log((1.0 - FLUKE) / (1.0 - punctual))
            short[state, action] += seen if on_time else missed
            long[state, action] -= seen if early else missed
    return lengths, short, long
