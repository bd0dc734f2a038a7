"""States that cannot be reached: a real part of the world, or what mistakes have left behind?"""

from __future__ import annotations

import numpy as np

from selfreg_ros.learning.charted import Charted
from selfreg_ros.learning.flaws import UNTIDY
from selfreg_ros.learning.identity import Identities
from selfreg_ros.learning.log import Log
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE, Hmm, forward
from selfreg_ros.model.model import Model

LEFTOVERS = 60  # most states that are taken for mistakes without proof
REEXPLAINED = 600  # latest steps out of reach that the rest of the model is asked to explain
ONWARD = 64  # steps after them that must fit too, or a trap might pass for a mistake
CONVINCING = 0.7  # share of those steps that it must foresee, as against the steps within reach


def drop_leftovers(
    log: Log, draft: Charted, model: Model, identities: Identities
) -> np.ndarray | None:
    """States out of reach were mistakes, unless an episode began there and could have led here."""
    size, cut_off = model.outlook.size, model.outlook.size - model.outlook.n_states
    if not (cut_off and size == draft.chart.size):
        return None
    noisy, within = draft.laws.priors.noise > 0.0, model.reachable()
    states, named = draft.full_trail(log.length).states, identities.named(size)
    door = not noisy and draft.chart.cells["changed_at"][:size][within].any()
    if states.max() >= size or (named & ~within).any():
        return None
    few = cut_off <= min(LEFTOVERS, model.outlook.n_states)
    untidy = noisy and draft.chart.totals["upsets"][0] > UNTIDY * size
    if not noisy and _is_enough(log, draft, model, within):
        doomed = ~within
    elif door:
        return None
    elif few or untidy:
        doomed = _never_lived_in(log, states, model, within)
        if doomed.sum() > within.sum():
            return None if named.any() else draft.begin_afresh(log)
    else:
        doomed = _copies(log, states, model, within)
    if not doomed.any():
        return None
    draft.settle(log)
    return draft.forget(log, doomed)


def _is_enough(log: Log, draft: Charted, model: Model, within: np.ndarray) -> bool:
    """Without noise: could the states within reach have produced the steps spent in the others?"""
    outside = np.append(~within, False)[draft.retraced(log)]
    times = np.flatnonzero(np.convolve(outside, np.ones(ONWARD))[: len(outside)])
    if not len(times):
        return True
    graph, steps = model.graph(), log.steps.picked(times)
    hmm = Hmm.from_tables(graph.symbols, graph.successors)
    return bool(forward(hmm, steps.actions, log.alphabet[steps.symbols]).evidence.all())


def _never_lived_in(log: Log, states: np.ndarray, model: Model, within: np.ndarray) -> np.ndarray:
    times = np.arange(log.length)
    began = np.maximum.accumulate(times * (log.steps.actions == NO_ACTION))
    inside = np.maximum.accumulate(np.where(np.append(within, False)[states], times, -1))
    doomed, entry = ~within, int(np.argmax(inside >= 0))
    way_in = model.targets[states[entry - 1], log.actions[entry], 0] == states[entry]
    if began[-1] > 0 or (entry and states[entry - 1] != NO_STATE and way_in):
        doomed[states[(inside < began) & (states != NO_STATE)]] = False
    return doomed


def _copies(log: Log, states: np.ndarray, model: Model, within: np.ndarray) -> np.ndarray:
    """Under noise, the states out of reach whose latest steps the rest explains nearly as well."""
    doomed, hmm = np.zeros(len(within), bool), model.hmm(within)
    outside, inside = (
        np.flatnonzero(np.append(part, False)[states])[-REEXPLAINED:] for part in (~within, within)
    )
    if hmm.noise and len(outside):
        foreseen = [
            forward(hmm, steps.actions, log.alphabet[steps.symbols], prune=1e-4).evidence > 0.5
            for steps in map(log.steps.picked, (outside, inside))
        ]
        doomed[states[outside]] = foreseen[0].mean() > CONVINCING * foreseen[1].mean()
    return doomed
