"""Identification among rivals: where the agent may be, and what would tell the rivals apart."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import kernel, leaf, widen
from selfreg_ros.learning.chart import RANDOM, Chart, blocked_chance, is_chance
from selfreg_ros.learning.explanations import look_ahead, place_of
from selfreg_ros.learning.priors import Priors
from selfreg_ros.learning.rivals import Rivals, pending_actions
from selfreg_ros.model.hmm import NO_STATE

CLOSE = np.exp(-4.5)  # weight, beside the best, at which a rival is worth steps
EVEN = 0.7  # the same for a rival that differs only in where the agent is
ASKED = 10  # rivals looked at for a question
PAIRS = 64  # pairs of places searched for each
LONGEST_QUESTION = 12
SHOWN = 48  # states in the published belief


@kernel
def consult(
    chart: Chart, priors: Priors, rivals: Rivals, actions: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The belief's states and weights, and the next action that separates the closest rivals."""
    progress = rivals.progress[0]
    depth = progress.cursor - progress.base
    paths, heads = rivals.paths[progress.side], rivals.heads[progress.side]
    rows, weights, count, total = np.empty(SHOWN, np.int32), np.zeros(SHOWN), 0, 0.0
    for rival in range(progress.count):
        step, place = paths[rival, depth - 1], 0
        total += heads[rival].weight
        # Rivals number their own states as they like, so those are matched by pose.
        state = paths[0, depth - 1].state if step.pose == paths[0, depth - 1].pose else step.state
        if state >= chart.totals[0].size and step.pose != paths[0, depth - 1].pose:
            state = _state_at(paths[0, :depth], step.pose)
        while place < count and rows[place] != state:
            place += 1
        if place < SHOWN and state != NO_STATE:
            rows[place], count = state, max(count, place + 1)
            weights[place] += heads[rival].weight
    question, worth, asked = np.zeros(0, np.int32), 0.0, 0
    actions = pending_actions(actions, progress.base, depth)
    for rival in range(1, progress.count):
        share = heads[rival].weight / heads[0].weight
        # Under slip, a small doubt about the place alone resolves itself on the way.
        matters = heads[rival].key != heads[0].key or priors.slip == 0.0
        if share > max(CLOSE if matters else EVEN, worth) and asked < ASKED:
            best, other = paths[0, :depth], paths[rival, :depth]
            if heads[rival].key == heads[0].key and _part_by_chance(chart, best, other, actions):
                continue  # the answer might be to go back, and then the agent would never get by
            asked += 1
            action, length = _separate(chart, priors, best, other, actions)
            if length > 0 and share / length > worth:
                question, worth = np.full(1, action, np.int32), share / length
    for i in range(1, count):  # the best rival's state stays first; the model is its model
        while i > 1 and weights[i] > weights[i - 1]:
            rows[i], rows[i - 1], weights[i], weights[i - 1] = (
                rows[i - 1],
                rows[i],
                weights[i - 1],
                weights[i],
            )
            i -= 1
    return rows[:count].copy(), weights[:count] / total, question


@leaf
def _part_by_chance(chart: Chart, one: np.ndarray, other: np.ndarray, actions: np.ndarray) -> bool:
    """Whether two rivals first differ in the outcome of a transition that is known to have two."""
    for i in range(1, len(one)):
        if one[i].state != other[i].state:
            link = chart.links[one[i - 1].state, actions[i]]
            charted = 0 <= one[i - 1].state < chart.totals[0].size
            return charted and is_chance(link) and link.wanted == 0
    return False


@leaf
def _state_at(path: np.ndarray, pose: int) -> int:
    for step in path:
        if step.pose == pose:
            return step.state
    return NO_STATE


@kernel
def _separate(
    chart: Chart, priors: Priors, one: np.ndarray, other: np.ndarray, actions: np.ndarray
) -> tuple[int, int]:
    """The first action and the length of the shortest word on which two rivals disagree."""
    pairs = np.empty((PAIRS, 4), np.int64)  # two states, the first action, the length
    pairs[0] = widen(one[-1].state), widen(other[-1].state), -1, 0
    head, tail = 0, 1
    while head < tail and pairs[head, 3] < LONGEST_QUESTION:
        for action in range(len(priors.actions)):
            left, left_symbol = _expect(chart, priors, one, actions, pairs[head, 0], action)
            right, right_symbol = _expect(chart, priors, other, actions, pairs[head, 1], action)
            if left == NO_STATE or right == NO_STATE:
                continue
            first, length = pairs[head, 2] if head else action, pairs[head, 3] + 1
            if left_symbol != right_symbol and left_symbol != RANDOM and right_symbol != RANDOM:
                return first, length
            seen = tail == PAIRS
            for i in range(tail):
                seen |= pairs[i, 0] == left and pairs[i, 1] == right
            if not seen:
                pairs[tail] = left, right, first, length
                tail += 1
        head += 1
    return -1, 0


@leaf
def _expect(
    chart: Chart, priors: Priors, path: np.ndarray, actions: np.ndarray, state: int, action: int
) -> tuple[int, int]:
    place = place_of(chart, path, state)
    target, pointer = look_ahead(chart, priors, path, actions, place, action)
    if target == NO_STATE:
        target = state if blocked_chance(priors, place[1], action) > 0.5 else pointer
    return (NO_STATE, 0) if target == NO_STATE else place_of(chart, path, target)[:2]
