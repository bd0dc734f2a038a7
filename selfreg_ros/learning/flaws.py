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
from selfreg_ros.learning.priors import Priors
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE

TROUBLED = 3  # surprises that began at one state, after which its surroundings are relearned
UNTIDY = 0.05  # upsets for each state, from which a chart is not to be trusted as a whole
RELEARNED = 2  # changes of symbol between a troubled state and the edge of what is relearned


@kernel
def troubled(chart: Chart, priors: Priors) -> np.ndarray:
    """(states,) whether each keeps going wrong."""
    found = chart.cells["trouble"][: chart.totals[0].size] >= TROUBLED
    for state in range(len(found) if priors.slip > 0.0 else 0):
        for link in chart.links[state]:
            found[state] |= link.streak >= OVERRULE and not is_chance(link)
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
