"""Write one explained step into the chart."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import inline
from selfreg_ros.learning.chart import CHANCE_TRIES, RANDOM, Chart, is_chance, slot_of
from selfreg_ros.learning.priors import Priors
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE

# How a rival explains one step: the state reached, what it takes that state to be, and marks.
STEP = np.dtype(
    [
        ("pose", np.int64),
        ("state", np.int32),
        ("symbol", np.int32),
        ("phase", np.int32),
        ("marks", np.int32),
    ]
)
NEW = 1  # the state is new
FIRST = 2  # the transition's first try
SLIPPED = 4
NOISY = 8
ODD = 16  # a first try that broke the laws
JUMPED = 32  # the transition had an outcome that it never had before
SECOND = 64  # it had its other outcome
RESYMBOLED = 128  # the state now shows another symbol
UPSET = ODD | JUMPED | RESYMBOLED

RETRIES = 3  # tries that clear a transition after a surprise
OVERRULE = 2  # other outcomes in a row that replace the usual one
CHANCE_OVERRULE = 12  # the same for a transition known to have two
FIRM_VOTES = 3  # votes that settle a symbol
FICKLE = 3  # changes of an unsettled symbol that show it to be random
STEADY_VOTES = 8  # votes that show it not to be
RANDOM_LOOKS = 60  # looks without that, after which it is believed to be


@inline
def is_undoable(marks: int) -> bool:
    """A new state may break the laws only by lying where another does; a warp is one-way."""
    return marks & (ODD | NEW) != ODD


@inline
def commit(
    chart: Chart, priors: Priors, source: int, action: int, step: np.void, seen: int
) -> None:
    totals, state, marks = chart.totals[0], step["state"], step["marks"]
    totals.clock += 1
    totals.upsets += marks & UPSET > 0
    if marks & NEW:
        _create(chart, source, action, step)
    _vote(chart.cells[state], step, seen, totals.clock)
    if action == NO_ACTION:
        return
    link, cell = chart.links[source, action], chart.cells[source]
    if marks & SLIPPED:
        link.stalls += 1
    elif marks & (JUMPED | SECOND):
        cell.trouble += state not in (link.target, link.other)
        _other_outcome(link, state, totals.clock, priors.slip == 0.0)
    elif marks & FIRST:
        link.tries = 1 + (link.target == state) * link.tries
        link.target, link.tried_at, link.checked = state, totals.clock, False
        link.wanted, link.lookalike = marks & ODD > 0, NO_STATE
    elif link.target != state:
        _other_outcome(link, state, totals.clock, priors.slip == 0.0)
    else:
        link.tries += link.tries < 2**30
        link.tried_at, link.lookalike = totals.clock, NO_STATE
        link.switches = min(link.switches + (link.streak > 0), 100)
        cell.trouble -= link.wanted == 1 and cell.trouble > 0
        link.streak, link.wanted = 0, max(0, link.wanted - 1)
    if link.target == state != source and not marks & SLIPPED:
        undoer = priors.actions[action].undoer
        if undoer != NO_ACTION and is_undoable(marks) and (marks & FIRST or link.tries == 1):
            chart.links[state, undoer].back = source
        shift = priors.motions[cell.phase, action].shift
        totals.seams += chart.cells[state].pose != cell.pose + shift


@inline
def _create(chart: Chart, source: int, action: int, step: np.void) -> None:
    state = step["state"]
    cell = chart.cells[state]
    placed = action != NO_ACTION and not step["marks"] & UPSET
    cell.frame = chart.cells[source].frame if placed else chart.totals[0].clock
    cell.pose, cell.phase, cell.symbol = step["pose"], step["phase"], step["symbol"]
    cell.changed_at = cell.votes = cell.changes = cell.trouble = 0
    for each in range(chart.links.shape[1]):
        link = chart.links[state, each]
        link.target = link.back = link.other = link.lookalike = NO_STATE
        link.tried_at = link.tries = link.stalls = link.other_tries = 0
        link.streak = link.switches = link.wanted = link.checked = 0
        link.trust = 1.0
    chart.totals[0].size = state + 1
    slot = slot_of(chart, cell.pose)
    if chart.slots[slot] == NO_STATE:
        chart.slots[slot] = state


@inline
def _vote(cell: np.void, step: np.void, seen: int, clock: int) -> None:
    if cell["symbol"] == RANDOM:
        cell["votes"] += 1 if seen == cell["last_seen"] else -2
        cell["changes"] += cell["changes"] < RANDOM_LOOKS
        if cell["votes"] >= STEADY_VOTES:
            cell["symbol"], cell["changes"], cell["changed_at"] = seen, 0, clock
        elif cell["votes"] > 0:
            return  # the symbol that leads stays the one to match
        cell["votes"] = max(1, cell["votes"])
    else:
        if step["marks"] & RESYMBOLED:
            cell["changes"] += 1
            cell["changed_at"], cell["votes"] = clock, 0
        # A rival may still take a state for random that has since been found steady.
        outdated = step["symbol"] == RANDOM and not step["marks"] & RESYMBOLED
        symbol = cell["symbol"] if outdated else step["symbol"]
        cell["symbol"] = RANDOM if cell["changes"] >= FICKLE else symbol
        cell["votes"] = min(max(0, cell["votes"] + (1 if seen == symbol else -1)), 100)
        if cell["votes"] >= FIRM_VOTES:
            cell["changes"] = 0
    cell["last_seen"] = seen


@inline
def _other_outcome(link: np.void, state: int, clock: int, may_overrule: bool) -> None:
    if link["target"] == state:  # the two have changed places since the rival looked
        link["tries"] += 1
        return
    if link["other"] != state:
        if is_chance(link):
            return
        link["other"], link["other_tries"], link["streak"], link["switches"] = state, 0, 0, 0
    link["switches"] = min(link["switches"] + (link["streak"] == 0), 100)
    link["other_tries"] += 1
    link["streak"] = min(link["streak"] + 1, 100)
    link["wanted"] = RETRIES
    if is_chance(link):
        link["wanted"] = max(0, CHANCE_TRIES - link["tries"] - link["other_tries"])
        usual = link["other_tries"] > link["tries"]
        if not usual and link["streak"] >= CHANCE_OVERRULE * link["tries"] / link["other_tries"]:
            link["switches"], link["other_tries"] = 0, link["streak"]
    else:
        usual = may_overrule and link["streak"] >= OVERRULE
    if usual:
        link["target"], link["other"] = link["other"], link["target"]
        link["tries"], link["other_tries"] = link["other_tries"], link["tries"]
        link["streak"], link["tried_at"], link["checked"] = 0, clock, False
        if not is_chance(link):
            link["other_tries"], link["wanted"] = min(link["other_tries"], 2), RETRIES
