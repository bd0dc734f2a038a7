"""Split and merge (appendix D), for a corridor whose length the slips have hidden."""

from __future__ import annotations

import numpy as np

from selfreg_ros.learning.chart import Chart
from selfreg_ros.learning.laws import Laws
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE

BARRED = 3  # stalls for each passage, beyond which the way is shut rather than longer


def is_corridor(chart: Chart, laws: Laws, state: int, action: int) -> bool:
    """Whether only the action and its undoer lead anywhere, so that a copy needs no other way."""
    symbol, undoer = chart.cells["symbol"][state], laws.priors.actions["undoer"][action]
    link = chart.links[state, action]
    barred = link["target"] in (NO_STATE, state) or link["stalls"] > BARRED * link["tries"]
    if symbol < 0 or undoer == NO_ACTION or barred:
        return False
    return np.flatnonzero(~laws.blocked[symbol]).tolist() == sorted([action, undoer])


def stretch(chart: Chart, laws: Laws, state: int, action: int) -> None:
    """Put a copy of a state between it and where the action leads. The chart needs the room."""
    copy, cells, links = chart.size, chart.cells, chart.links
    beyond, undoer = links["target"][state, action], laws.priors.actions["undoer"][action]
    cells[copy], links[copy] = cells[state], Chart.blank(links.shape[1], 1).links[0]
    for source, way, target in (
        (state, action, copy), (copy, action, beyond), (beyond, undoer, copy), (copy, undoer, state)
    ):  # fmt: skip
        link = links[source, way]
        link["target"], link["back"], link["tries"], link["wanted"] = target, target, 1, 1
        link["tried_at"] = chart.totals["clock"][0]
    chart.totals["size"] += 1
    # The stalls all along the corridor are now explained.
    for way in (action, undoer):
        here, passed = copy, set()
        while (
            here not in passed
            and here != NO_STATE
            and cells["symbol"][here] == cells["symbol"][copy]
        ):
            passed.add(here)
            links["stalls"][here], here = 0, links["target"][here, way]


def shrink(chart: Chart, laws: Laws, state: int, action: int) -> int:
    """Lead a corridor past the look-alike after a state. Returns that one, or NO_STATE."""
    links, symbols = chart.links, chart.cells["symbol"]
    if not is_corridor(chart, laws, state, action):
        return NO_STATE
    spare = int(links["target"][state, action])
    if symbols[spare] != symbols[state] or not is_corridor(chart, laws, spare, action):
        return NO_STATE
    links[state, action] = links[spare, action]
    return spare
