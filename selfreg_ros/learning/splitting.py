"""Split (appendix D): give a way that never ends as charted states of its own."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import kernel
from selfreg_ros.learning.chart import Chart
from selfreg_ros.learning.commit import FIRST, NEW, STEP, commit
from selfreg_ros.learning.priors import Priors
from selfreg_ros.model.hmm import NO_STATE


@kernel
def branch_off(chart: Chart, priors: Priors, way: np.ndarray, end: int) -> None:
    """Chart the moves of a `way` anew, the last one to `end` if that is a state.

    The chart needs the room. The two branches end differently, so no merge will join them again.
    """
    step, source = np.zeros(1, STEP)[0], way[0].source
    for place, move in enumerate(way):
        cell = chart.cells[source]
        motion = priors.motions[cell.phase, move.action]
        step.pose, step.phase, step.symbol = cell.pose + motion.shift, motion.phase, move.seen
        step.state, step.marks = chart.totals[0].size, FIRST | NEW
        if place == len(way) - 1 and end != NO_STATE:
            step.state, step.marks = end, FIRST
        commit(chart, priors, source, move.action, step, move.seen)
        source = step.state
