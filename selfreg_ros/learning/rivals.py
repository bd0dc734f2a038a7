"""The local update (section 2.4.2): rival explanations of the latest steps.

Nothing reaches the chart until `lag` further steps have had their say.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np

from selfreg_ros.jit import kernel, leaf
from selfreg_ros.learning.chart import Chart
from selfreg_ros.learning.commit import FIRM_VOTES, NEW, NOISY, STEADY_VOTES, STEP, commit
from selfreg_ros.learning.explanations import OFFER, Story, explain
from selfreg_ros.learning.log import Steps
from selfreg_ros.learning.priors import Priors
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE

NARROW, WIDE = np.exp(-13.0), np.exp(-26.0)  # weight, beside the best, at which a rival is dropped
ROAMERS = 3  # best rivals that, after a surprise, also try every state
VIGILANCE = 12  # steps after a surprise during which rivals may break the laws
ALARM = 7.0  # nats of doing worse than guessing that, under noise, make a surprise
OFFERS = 32  # room for offers, for each rival kept

RIVAL = np.dtype([("weight", np.float64), ("key", np.int64), ("size", np.int64)])
PROGRESS = np.dtype(
    [
        *((name, np.int64) for name in ("side", "count", "base", "cursor", "wide_until")),
        ("surprised_at", np.int64),
        ("unease", np.float64),
    ]
)


class Rivals(NamedTuple):
    """Likeliest first. Place 0 of each path is the last committed step, at time `base`."""

    paths: np.ndarray  # (2, room, lag + 2) STEP; the two sides take turns
    heads: np.ndarray  # (2, room) RIVAL
    progress: np.ndarray  # (1,) PROGRESS

    @classmethod
    def blank(cls, room: int, lag: int) -> Rivals:
        rivals = cls(
            np.zeros((2, room, lag + 2), STEP), np.zeros((2, room), RIVAL), np.zeros(1, PROGRESS)
        )
        rivals.paths["state"], rivals.heads["weight"] = NO_STATE, 1.0
        rivals.progress[["count", "base", "surprised_at"]] = 1, -1, -1
        return rivals

    @property
    def lag(self) -> int:
        return self.paths.shape[2] - 2

    @property
    def best(self) -> np.ndarray:
        side, _, base, cursor, *_ = self.progress.item(0)
        return self.paths[side, 0, : cursor - base]


class Trail(NamedTuple):
    """How each step of the log was explained."""

    states: np.ndarray  # int32, NO_STATE where it was not
    marks: np.ndarray  # uint8


@cache
def room_for_offers(rivals: int) -> np.ndarray:
    """Scratch space, shared because allocating it costs more than a step does."""
    return np.zeros(OFFERS * rivals + 64, OFFER)


@kernel
def advance(
    chart: Chart,
    priors: Priors,
    rivals: Rivals,
    steps: Steps,
    trail: Trail,
    offers: np.ndarray,
    until: int,
) -> None:
    """Explain the log up to a time. The chart needs room for as many more states, and the lag."""
    progress = rivals.progress[0]
    tally = np.zeros(1, np.int64)
    while progress.cursor < until:
        time, side, depth = progress.cursor, progress.side, progress.cursor - progress.base
        action, seen = steps.actions[time], steps.symbols[time]
        wide = time < progress.wide_until
        actions = pending_actions(steps.actions, progress.base, depth)
        tally[0], before, leading = 0, 0.0, 0
        for rival in range(progress.count):
            head, path = rivals.heads[side, rival], rivals.paths[side, rival, :depth]
            story = Story(path, actions, rival, head.weight, head.key, head.size, offers, tally)
            roam = rival < ROAMERS and (wide or action == NO_ACTION)
            explain(chart, priors, story, action, seen, wide, roam)
            before += head.weight
            leading = leading or tally[0]
        weights = offers[: tally[0]]["weight"]
        loss = -np.log(max(weights.sum(), 1e-300) / before * priors.n_symbols)
        progress.unease = max(0.0, progress.unease + loss + 0.5)
        alarmed = tally[0] == 0 or (priors.noise > 0.0 and progress.unease > ALARM)
        # The leader's offer counts too: a slip may overtake it, and explain the change away.
        for among in (leading, tally[0]):
            if not (alarmed or wide):
                alarmed = _recurs(chart, rivals, steps, offers[np.argmax(weights[:among])])
        if alarmed:
            progress.unease, progress.wide_until = 0.0, max(progress.wide_until, time + VIGILANCE)
            progress.surprised_at = max(progress.surprised_at, time)
            if not wide:  # the cause may lie several steps back
                rewind(chart, rivals)
                continue
        floor = weights.max() * (WIDE if wide or action == NO_ACTION else NARROW)
        _select(rivals, offers, np.argsort(-weights, kind="mergesort"), floor)
        if depth >= rivals.paths.shape[2] - 1:
            commit_oldest(chart, priors, rivals, steps, trail)


@leaf
def _recurs(chart: Chart, rivals: Rivals, steps: Steps, offer: np.void) -> bool:
    """Whether a state shows the same strange symbol as at the last look.

    Unless that was a step ago, the state must be a well-known one.
    """
    progress, state = rivals.progress[0], offer["state"]
    if not offer["marks"] & NOISY or state >= chart.totals[0].size:
        return False
    before, enough = chart.cells[state].last_seen, STEADY_VOTES
    for i in range(1, progress.cursor - progress.base):
        if rivals.paths[progress.side, offer["rival"], i].state == state:
            before = steps.symbols[progress.base + i]
            enough = FIRM_VOTES if progress.base + i == progress.cursor - 1 else STEADY_VOTES
    return before == steps.symbols[progress.cursor] and chart.cells[state].votes >= enough


@kernel
def pending_actions(actions: np.ndarray, base: int, depth: int) -> np.ndarray:
    """The actions beside a path; before the first commit, place 0 has none."""
    if base >= 0:
        return actions[base : base + depth]
    return np.concatenate((actions[:1], actions[: depth - 1]))


@leaf
def _select(rivals: Rivals, offers: np.ndarray, order: np.ndarray, floor: float) -> None:
    progress = rivals.progress[0]
    old, new, depth = progress.side, 1 - progress.side, progress.cursor - progress.base
    paths, heads, count = rivals.paths, rivals.heads, 0
    top = offers[order[0]].weight
    for index in order:
        offer = offers[index]
        if offer.weight < floor:
            break
        # Rivals that agree on the world and on where they are have one future, and become one.
        same = 0
        while same < count and (
            heads[new, same].key != offer.key or paths[new, same, depth].state != offer.state
        ):
            same += 1
        if same < count:
            heads[new, same].weight += offer.weight / top
        elif count < heads.shape[1]:
            for i in range(depth):
                paths[new, count, i] = paths[old, offer.rival, i]
            step, head = paths[new, count, depth], heads[new, count]
            step.state, step.symbol, step.marks = offer.state, offer.symbol, offer.marks
            step.phase, step.pose = offer.phase, offer.pose
            head.weight, head.key = offer.weight / top, offer.key
            head.size = heads[old, offer.rival].size + (offer.marks & NEW)
            count += 1
    progress.side, progress.count = new, count
    progress.cursor += 1


@kernel
def commit_oldest(chart: Chart, priors: Priors, rivals: Rivals, steps: Steps, trail: Trail) -> None:
    """Adopt the best rival's oldest open step, and drop the rivals that disagree."""
    progress = rivals.progress[0]
    paths, heads = rivals.paths[progress.side], rivals.heads[progress.side]
    time, step = progress.base + 1, paths[0, 1]
    commit(chart, priors, paths[0, 0].state, steps.actions[time], step, steps.symbols[time])
    state, symbol, marks = step.state, step.symbol, step.marks
    trail.states[time], trail.marks[time] = state, marks
    count = 0
    for rival in range(progress.count):
        own = paths[rival, 1]
        if own.state == state and own.symbol == symbol and own.marks | NOISY == marks | NOISY:
            for i in range(progress.cursor - time):
                paths[count, i] = paths[rival, i + 1]
            heads[count] = heads[rival]
            count += 1
    progress.count, progress.base = count, time


@kernel
def rewind(chart: Chart, rivals: Rivals) -> None:
    """Forget every rival, so that the open steps are explained afresh."""
    progress = rivals.progress[0]
    step, head = rivals.paths[progress.side, 0, 0], rivals.heads[progress.side, 0]
    if step.state != NO_STATE:
        cell = chart.cells[step.state]
        step.symbol, step.phase, step.pose = cell.symbol, cell.phase, cell.pose
    head.weight, head.key, head.size = 1.0, 0, chart.totals[0].size
    progress.count, progress.cursor, progress.unease = 1, progress.base + 1, 0.0
