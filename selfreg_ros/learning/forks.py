"""Where two outcomes look alike, they show only later, and the fork may be charted there."""

from __future__ import annotations

import numpy as np

from selfreg_ros.learning.chart import CHANCE_SWITCHES, Chart
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE

RECENT = 20_000  # steps of the log that are looked through
STRAYS = 0.1  # share of second outcomes after other ways in; the fork itself misleads the trail
COINCIDENCE = 1e-3  # most chance of so few by luck, below which the one way in is the cause


def move_forks_back(chart: Chart, actions: np.ndarray, states: np.ndarray) -> None:
    """Mend the chart and the committed `states` of its trail."""
    actions, states = actions[: len(states)][-RECENT:], states[-RECENT:]
    forked = chart.links["other_tries"][: chart.size] >= CHANCE_SWITCHES
    for state, action in np.argwhere(forked).tolist():
        _move_back(chart, actions, states, state, action)


def drop_forks(chart: Chart, states: np.ndarray | int, actions: np.ndarray | int) -> None:
    """Leave these transitions their first outcome, and no retries."""
    chart.links["other"][states, actions] = NO_STATE
    for name in ("other_tries", "streak", "switches", "wanted"):
        chart.links[name][states, actions] = 0


def _move_back(
    chart: Chart, actions: np.ndarray, states: np.ndarray, state: int, action: int
) -> None:
    links, symbols = chart.links[: chart.size], chart.cells["symbol"][: chart.size]
    other = links["other"][state, action]
    twins = np.flatnonzero((links["target"][:, action] == other) & (symbols == symbols[state]))
    if len(twins) != 1:
        return
    arrivals = np.flatnonzero((states[1:] == state) & (states[:-1] != state)) + 1
    tries = np.flatnonzero((states[:-1] == state) & (actions[1:] == action)) + 1
    tries = tries[np.searchsorted(arrivals, tries) > 0]
    entered = arrivals[np.searchsorted(arrivals, tries) - 1]
    seconds = np.flatnonzero(states[tries] == other)
    if not len(seconds):
        return
    source, entry = states[entered[seconds[-1]] - 1], actions[entered[seconds[-1]]]
    same_way = (states[entered - 1] == source) & (actions[entered] == entry)
    strays, seconds = len(seconds) - same_way[seconds].sum(), seconds[same_way[seconds]]
    luck = len(seconds) * np.log(same_way.mean()) + strays * np.log(strays + len(seconds))
    if strays > STRAYS * len(seconds) or luck > np.log(COINCIDENCE):
        return
    if source == NO_STATE or entry == NO_ACTION or links["target"][source, entry] != state:
        return
    early = links[source, entry]
    if same_way.sum() == len(seconds):  # no fork at all, but a wrong target
        early["target"], early["tries"], early["checked"] = twins[0], len(seconds), False
    elif early["other"] != twins[0] or early["other_tries"] < len(seconds):
        early["other"], early["other_tries"] = twins[0], len(seconds)
        early["tries"] = same_way.sum() - len(seconds)
        early["switches"], early["streak"] = CHANCE_SWITCHES, 0
    drop_forks(chart, state, action)
    for second in seconds:
        states[entered[second] : tries[second]] = twins[0]
