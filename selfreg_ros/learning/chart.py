"""The learner's own form of the model: counts, poses, and what the laws infer from them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from selfreg_ros.jit import inline, kernel
from selfreg_ros.learning.priors import Priors
from selfreg_ros.model.graph import mixed
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE
from selfreg_ros.model.rows import grown

UNSEEN = -1  # the symbol of a state whose every observation so far was taken for noise
RANDOM = -2  # the symbol of a state that shows random symbols

CELL = np.dtype(
    [
        ("pose", np.int64),
        ("changed_at", np.int64),  # transitions tried before this are to be tried again
        ("phase", np.int32),
        ("frame", np.int32),  # poses compare only within one frame
        ("symbol", np.int32),
        ("votes", np.int32),  # observations for the symbol, less those against
        ("last_seen", np.int32),
        ("changes", np.int16),  # changes of symbol in quick succession; if RANDOM, looks at it
        ("trouble", np.int16),  # surprises that began here
    ]
)
LINK = np.dtype(
    [
        ("tried_at", np.int64),
        ("target", np.int32),
        ("tries", np.int32),
        ("stalls", np.int32),  # tries without effect
        ("back", np.int32),  # a state from which the action's undoer led here
        ("other", np.int32),  # another outcome, real or a kidnapping
        ("other_tries", np.int32),
        ("lookalike", np.int32),
        ("trust", np.float32),  # chance that the target is right
        ("streak", np.int16),  # other outcomes in a row
        ("switches", np.int16),  # between the two outcomes
        ("wanted", np.int16),  # tries still owed
        ("checked", np.int16),  # the target has been told from all its look-alikes
    ]
)
TOTALS = np.dtype([(name, np.int64) for name in ("size", "clock", "seams", "upsets")])
STATE_FIELDS = ("target", "back", "other", "lookalike")

PERIODS = 12  # enough for the ways round a torus, in both directions, and their sums
UNLAWFUL = 0.1  # chance that the laws give an outcome, below which it needs further tries
LAWLESS_TRIES = 6  # after which it stands
CHANCE_SWITCHES = 3  # switches between two outcomes that make both real
CHANCE_SHARE = 0.12  # beside the usual outcome; a rarer one is taken for an accident
CHANCE_TRIES = 24  # tries from which their probabilities are read


class Chart(NamedTuple):
    cells: np.ndarray  # (room,) CELL
    links: np.ndarray  # (room, actions) LINK
    slots: np.ndarray  # an open-addressed table from pose to state
    totals: np.ndarray  # (1,) TOTALS
    periods: np.ndarray  # (PERIODS,) sums of moves that lead back, as round a torus; then zeros

    @classmethod
    def blank(cls, n_actions: int, size: int = 0) -> Chart:
        links, totals = np.zeros((size, n_actions), LINK), np.zeros(1, TOTALS)
        for name in STATE_FIELDS:
            links[name] = NO_STATE
        links["trust"], totals["size"] = 1.0, size
        slots, periods = np.full(1, NO_STATE, np.int32), np.zeros(PERIODS, np.int64)
        return cls(np.zeros(size, CELL), links, slots, totals, periods)

    @property
    def size(self) -> int:
        return self.totals.item(0)[0]

    def with_room(self, spare: int) -> Chart:
        needed = self.size + spare
        if needed <= len(self.cells):
            return self
        return self._replace(
            cells=grown(self.cells, needed), links=grown(self.links, needed)
        ).indexed()

    def indexed(self, order: np.ndarray | None = None) -> Chart:
        """With its table of poses made anew; of two states at one pose, the first in `order`."""
        chart = self._replace(slots=np.full(2 << len(self.cells).bit_length(), NO_STATE, np.int32))
        _index(chart, np.arange(self.size) if order is None else order)
        return chart

    def renumbered(self, kept: np.ndarray, number: np.ndarray) -> Chart:
        """Only the `kept` states, with every mention of a state `s` turned into `number[s]`."""
        links, totals = self.links[kept], self.totals.copy()
        for name in STATE_FIELDS:
            links[name] = np.append(number, NO_STATE)[links[name]]
        for name in ("tries", "stalls", "wanted"):
            links[name][links["target"] == NO_STATE] = 0
        for name in ("other_tries", "streak", "switches"):
            links[name][links["other"] == NO_STATE] = 0
        links["checked"], totals["size"] = False, len(kept)
        return self._replace(cells=self.cells[kept], links=links, totals=totals).indexed()


@inline
def slot_of(chart: Chart, pose: int) -> int:
    """The slot that holds the state at a pose, or the empty one where it belongs."""
    mask = len(chart.slots) - 1
    slot = mixed(pose, 0) & mask
    while chart.slots[slot] != NO_STATE and chart.cells[chart.slots[slot]].pose != pose:
        slot = (slot + 1) & mask
    return slot


@inline
def state_at(chart: Chart, pose: int, but: int) -> int:
    """A state other than `but` at a pose, or at one that is a period away; or NO_STATE."""
    state = chart.slots[slot_of(chart, pose)]
    for period in chart.periods:
        if period == 0 or NO_STATE != state != but:
            break
        state = chart.slots[slot_of(chart, pose + period)]
    return NO_STATE if state == but else state


@kernel
def _index(chart: Chart, order: np.ndarray) -> None:
    for state in order:
        slot = slot_of(chart, chart.cells[state].pose)
        if chart.slots[slot] == NO_STATE:
            chart.slots[slot] = state


@inline
def tried_target(chart: Chart, priors: Priors, state: int, action: int) -> int:
    """Where the action was seen to lead, unless either end has changed since.

    Under noise, a few tries may all have been misread, and do not outweigh a law.
    """
    link, cell = chart.links[state, action], chart.cells[state]
    if link.target == NO_STATE:
        return NO_STATE
    if priors.slip > 0.0 and link.tries < LAWLESS_TRIES and cell.symbol >= 0:
        blocked = priors.rules[cell.symbol, action].blocked
        if (blocked if link.target == state else 1.0 - blocked) < UNLAWFUL:
            return NO_STATE
    changed_at = max(cell.changed_at, chart.cells[link.target].changed_at)
    return link.target if link.tried_at >= changed_at else NO_STATE


@inline
def undone_to(chart: Chart, priors: Priors, state: int, action: int) -> int:
    back = chart.links[state, action].back
    undoer = priors.actions[action].undoer
    return back if back != NO_STATE and chart.links[back, undoer].target == state else NO_STATE


@inline
def blocked_chance(priors: Priors, symbol: int, action: int) -> float:
    if symbol >= 0:
        return priors.rules[symbol, action].blocked
    about = priors.actions[action]
    return 0.0 if about.turns else 1.0 / (1.0 + np.exp(-about.idleness))


@inline
def entry_chance(priors: Priors, symbol: int, action: int) -> float:
    """A state that the undoer cannot leave is one that the action cannot enter."""
    undoer = priors.actions[action].undoer
    if undoer == NO_ACTION or symbol < 0:
        return 1.0
    return min(1.0, (1.0 - priors.rules[symbol, undoer].blocked) / (1.0 - priors.bump))


@inline
def successor(chart: Chart, priors: Priors, state: int, action: int) -> int:
    """The tried target or, failing that, what the laws say."""
    target, cell = tried_target(chart, priors, state, action), chart.cells[state]
    if target != NO_STATE or not priors.charted:
        return target
    if blocked_chance(priors, cell.symbol, action) > 0.5:
        return state
    target = undone_to(chart, priors, state, action)
    if target == NO_STATE:
        target = state_at(chart, cell.pose + priors.motions[cell.phase, action].shift, NO_STATE)
    if target != NO_STATE and entry_chance(priors, chart.cells[target].symbol, action) < 0.5:
        return NO_STATE
    return target


@inline
def is_chance(link: np.void) -> bool:
    often = link["other_tries"] >= max(2.0, CHANCE_SHARE * link["tries"])
    return often and link["switches"] >= CHANCE_SWITCHES
