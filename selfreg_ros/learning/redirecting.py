"""Mend a way that never ends as charted by leading one of its moves to a look-alike.

Unlike a split, this can close a loop, as where a warp's two ends differ only in the laps gone.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from selfreg_ros.learning.chart import Chart
from selfreg_ros.learning.contradictions import BROKE, FAULT, LOST, retrace
from selfreg_ros.learning.log import Steps
from selfreg_ros.model.hmm import NO_STATE

MOST_WORK = 1_000_000  # steps of the log retraced in one search


def redirect(
    chart: Chart, blocked: np.ndarray, steps: Steps, states: np.ndarray, way: np.ndarray
) -> bool:
    """Keep the first such change that clears the log of the way's fault and brings no other."""

    def shortcomings() -> tuple[set[tuple[int, ...]], int]:
        moves = retrace(chart, blocked, steps, states)[1]
        broken = moves[moves["result"] == BROKE][FAULT]
        return set(broken.tolist()), int((moves["result"] == LOST).sum())

    tolerated, lost = shortcomings()
    tolerated.discard(way[FAULT][-1].item())
    for source, action, other in islice(_turnings(chart, way), MOST_WORK // len(states)):
        link = chart.links[source, action]
        old, link["target"] = link["target"], other
        faults, now_lost = shortcomings()
        if faults <= tolerated and now_lost <= lost:
            link["checked"], link["lookalike"] = False, NO_STATE
            return True
        link["target"] = old
    return False


def _turnings(chart: Chart, way: np.ndarray) -> Iterator[tuple[int, int, int]]:
    """Each move of the way, latest first, with the states from which the rest goes as it did."""
    targets, symbols = chart.links["target"][: chart.size], chart.cells["symbol"][: chart.size]
    fitting = symbols == way["seen"][-1]
    for move, after in zip(way[-2::-1], way[::-1], strict=False):
        onward = np.append(fitting, False)[targets[:, after["action"]]]
        fitting = onward & (symbols == move["seen"])
        others = np.flatnonzero(fitting)
        for other in others[np.argsort(np.abs(others - after["source"]), kind="stable")].tolist():
            yield int(move["source"]), int(move["action"]), other
