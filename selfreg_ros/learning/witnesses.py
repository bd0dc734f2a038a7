"""Under noise, what the chart and its trail can say about where actions do nothing."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import kernel
from selfreg_ros.learning.chart import Chart
from selfreg_ros.learning.log import Steps
from selfreg_ros.learning.priors import WITNESS, Priors
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE

HEARD = 20_000  # latest steps that are counted


@kernel
def count_witnesses(chart: Chart, priors: Priors, steps: Steps, states: np.ndarray) -> np.ndarray:
    """(symbols, actions) WITNESS, given the state of each step."""
    size, n_actions = chart.totals[0].size, chart.links.shape[1]
    counts = np.zeros((priors.n_symbols, n_actions), WITNESS)
    for state in range(size):
        cell = chart.cells[state]
        for action in range(n_actions if cell.votes > 1 and cell.symbol >= 0 else 0):
            link = chart.links[state, action]
            target = link.back if link.target == NO_STATE else link.target
            if target != NO_STATE and chart.cells[target].votes > 1:
                alike = chart.cells[target].symbol == cell.symbol
                counts[cell.symbol, action].alike += alike
                counts[cell.symbol, action].unlike += not alike
    end = min(len(states), len(steps.symbols) - 2)
    for time in range(max(0, end - HEARD), end):
        symbol, action = steps.symbols[time], steps.actions[time + 1]
        if action == NO_ACTION or not 0 <= states[time] < size:
            continue
        if chart.cells[states[time]].symbol == symbol:
            count, stayed = counts[symbol, action], steps.symbols[time + 1] == symbol
            count.stayed += stayed
            count.changed += not stayed
            if stayed and steps.actions[time + 2] == priors.actions[action].undoer != NO_ACTION:
                count.returned += steps.symbols[time + 2] == symbol
                count.left += steps.symbols[time + 2] != symbol
    return counts
