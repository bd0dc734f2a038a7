"""One measure for every model of the log: the nats needed to describe both."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from selfreg_ros.jit import inline, kernel, widen
from selfreg_ros.learning.chart import RANDOM, UNSEEN, Chart, blocked_chance
from selfreg_ros.learning.commit import JUMPED, NOISY, ODD, RESYMBOLED, SECOND, SLIPPED
from selfreg_ros.learning.explanations import STATE_COST
from selfreg_ros.learning.log import Steps
from selfreg_ros.learning.priors import Priors
from selfreg_ros.learning.rivals import Trail
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE


class Cost(NamedTuple):
    nats: float
    explained: float  # share of the steps that have a state
    upsets: int
    foreseen: int  # first tries that led to the old state that the laws pointed at
    noise: float  # share of the steps
    slip: float  # share of the moves


def cost_of(chart: Chart, priors: Priors, steps: Steps, trail: Trail, gains: np.ndarray) -> Cost:
    """`gains` are the steps' surprisals, which is what a step costs without a model."""
    return Cost(*_cost(chart, priors, steps, trail, gains))


@kernel
def _cost(
    chart: Chart, priors: Priors, steps: Steps, trail: Trail, gains: np.ndarray
) -> tuple[float, float, int, int, float, float]:
    size, count = trail.states.max() + 1, len(gains)
    met, used = np.zeros(size, np.bool_), np.zeros((size, chart.links.shape[1]), np.bool_)
    which = np.log(1.0 + size / priors.n_symbols)  # of the states that show a given symbol
    nats, lost, upsets, noisy, slips, moves, bumps, firsts = 0.0, 0, 0, 0, 0, 0, 0, 0
    foreseen, shown = 0, np.full(size, UNSEEN)
    for time in range(count):
        state, action, marks = trail.states[time], steps.actions[time], trail.marks[time]
        if state == NO_STATE:
            nats, lost, upsets = nats + gains[time], lost + 1, upsets + (marks > 0)
            continue
        source = NO_STATE if action == NO_ACTION else trail.states[time - 1]
        new, met[state] = not met[state], True
        upsets += marks & (ODD | JUMPED | RESYMBOLED) > 0
        noisy += marks & NOISY > 0
        # A state that shows random symbols leaves no mark.
        differs = shown[state] not in (UNSEEN, widen(steps.symbols[time]))
        differs |= state < chart.totals[0].size and chart.cells[state].symbol == RANDOM
        nats += np.log(priors.n_symbols) * (differs or marks & (NOISY | RESYMBOLED) > 0)
        if not marks & NOISY:
            shown[state] = steps.symbols[time]
        moves += source != state or marks & SLIPPED > 0
        if source == NO_STATE or marks & JUMPED:
            nats += gains[time] + which * (not new)
        elif marks & (SLIPPED | SECOND):
            slips += 1
        elif not used[source, action]:
            used[source, action] = True
            if not priors.charted:
                nats += gains[time] + (1.0 if new else which)
                continue
            committed = max(source, state) < chart.totals[0].size
            cell = chart.cells[source]
            if committed and blocked_chance(priors, cell.symbol, action) <= 0.5:
                firsts, bumps = firsts + 1, bumps + (source == state)
            elif not committed and source == state and priors.bump > 0.0:
                bumps += blocked_chance(priors, steps.symbols[time], action) <= 0.5
            foreseen += not new and source != state and not marks & ODD
            if new:
                nats += gains[time] + STATE_COST
            elif committed and source != state:
                shift = priors.motions[cell.phase, action].shift
                nats += (chart.cells[state].pose != cell.pose + shift) * (np.log(size) + 3.0)
    nats += _rare(upsets, count) + _rare(noisy, count) + _rare(slips, moves)
    nats += _rare(bumps, firsts + bumps)
    return nats, 1.0 - lost / count, upsets, foreseen, noisy / count, slips / max(moves, 1)


@inline
def _rare(events: int, chances: int) -> float:
    """Nats to say at which of so many chances so many events happened."""
    return events * (1.0 + np.log(max(chances, events) / events)) if events else 0.0
