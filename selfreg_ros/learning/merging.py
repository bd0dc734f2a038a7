"""Merge (appendix D): find a place that was charted twice, and zip the two copies together."""

from __future__ import annotations

import numpy as np

from selfreg_ros.jit import inline, kernel, leaf, widen
from selfreg_ros.learning.chart import UNSEEN, Chart, state_at, successor, tried_target
from selfreg_ros.learning.priors import Priors
from selfreg_ros.model.graph import mixed
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE

ENDLESS = 300  # a likeness that goes this many steps deep is a loop, however plain it is
RECURRING, PATTERN = 48, 6.0  # a lesser depth that does, for a pattern worth so many nats
COMPARED = 700  # pairs of states around two candidates
FOLLOWED = 64  # the same for two that a merge would only suggest are one
WORK = 3 * COMPARED  # pairs that match, after which further candidates would only say the same
ACROSS_FRAMES = 14.0  # nats, beyond the number of candidates, that make two places one
WITHIN_FRAME = 18.0  # the same where the laws say that they are two
MISMATCH = 16.0  # nats against, for a symbol that differs
NOISY_MISMATCH = 9.0


@kernel
def find_twin(chart: Chart, priors: Priors, state: int) -> int:
    """Another state whose surroundings are, beyond doubt, those of this one."""
    size, cell = chart.totals[0].size, chart.cells[state]
    best, margin = NO_STATE, np.log(size)
    pairs, met = np.empty((COMPARED, 2), np.int64), np.full((2, 4 * COMPARED), -1, np.int64)
    work = 0
    for turn in range(2, 2 * size if cell.symbol >= 0 else 0):
        other = state + (turn // 2 if turn & 1 else -(turn // 2))  # the shortest loop first
        if 0 <= other < size and chart.cells[other].symbol == cell.symbol:
            needed = WITHIN_FRAME if chart.cells[other].frame == cell.frame else ACROSS_FRAMES
            evidence, flawless, compared = _likeness(chart, priors, state, other, pairs, met, other)
            if evidence - needed > margin:
                best, margin = other, evidence - needed
            work += compared * flawless
            if work > WORK:
                break
    return best


@kernel
def find_double(chart: Chart, priors: Priors) -> tuple[int, int]:
    """Two states that the laws put in one place, and that nothing around them tells apart."""
    pairs, met = np.empty((COMPARED, 2), np.int64), np.full((2, 4 * COMPARED), -1, np.int64)
    n_actions = chart.links.shape[1]
    for state in range(chart.totals[0].size):
        cell = chart.cells[state]
        for action in range(n_actions + 1 if cell.symbol >= 0 else 0):
            if action == n_actions:
                other = state_at(chart, cell.pose, state)
            else:
                there, undoer = chart.links[state, action].target, priors.actions[action].undoer
                if there in (NO_STATE, state) or undoer == NO_ACTION:
                    continue
                other = _witnessed(chart, priors, there, undoer)
            if other not in (NO_STATE, state) and chart.cells[other].symbol == cell.symbol:
                stamp = state * (n_actions + 1) + action
                if _likeness(chart, priors, state, other, pairs, met, stamp)[1]:
                    return state, widen(other)
    return NO_STATE, NO_STATE


@inline
def _first_time(met: np.ndarray, key: int, stamp: int) -> bool:
    slot = key % met.shape[1]
    while met[0, slot] == stamp and met[1, slot] != key:
        slot = (slot + 1) % met.shape[1]
    fresh = met[0, slot] != stamp
    met[0, slot], met[1, slot] = stamp, key
    return fresh


@leaf
def _likeness(
    chart: Chart,
    priors: Priors,
    state: int,
    other: int,
    pairs: np.ndarray,
    met: np.ndarray,
    stamp: int,
) -> tuple[float, bool, int]:
    """Nats for the two being one place, whether nothing speaks against it, and pairs compared."""
    flawless = True
    pairs[0, 0], pairs[0, 1] = state, other
    _first_time(met, mixed(state, -1), stamp)
    head, tail, evidence, depth, depth_end = 0, 1, 0.0, 0, 1
    while head < tail and evidence > -0.5 * MISMATCH:
        before = chart.cells[pairs[head, 0]].symbol
        for action in range(chart.links.shape[1]):
            left = successor(chart, priors, pairs[head, 0], action)
            right = successor(chart, priors, pairs[head, 1], action)
            if left == right or min(left, right) == NO_STATE:
                continue
            symbol, twin_symbol = chart.cells[left].symbol, chart.cells[right].symbol
            if symbol < 0 or twin_symbol < 0:
                continue
            if symbol != twin_symbol:
                evidence -= NOISY_MISMATCH if priors.noise > 0.0 else MISMATCH
                flawless = False
            elif tail < len(pairs) and _first_time(met, mixed(left, -1), stamp):
                pairs[tail, 0], pairs[tail, 1] = left, right
                tail += 1
                # Worlds repeat themselves, so a pattern is a coincidence only the first time.
                if _first_time(met, mixed(mixed(before, action), symbol), stamp):
                    evidence += _surprisal(priors, before, action, symbol)
        head += 1
        if head == depth_end:
            depth, depth_end = depth + 1, tail
    looped = depth >= ENDLESS or (flawless and depth >= RECURRING and evidence >= PATTERN)
    return evidence + 4 * WITHIN_FRAME * looped, flawless, head


@inline
def _surprisal(priors: Priors, before: int, action: int, symbol: int) -> float:
    rule = priors.rules[before, action]
    if priors.actions[action].turns or (rule.habit > 0.0 and symbol == rule.usual):
        return 0.0
    change = (1.0 - rule.repeat) * priors.rules[symbol, action].arrival
    return -np.log(rule.repeat if symbol == before else max(change, 0.05))


@kernel
def zip_together(chart: Chart, priors: Priors, state: int, twin: int) -> np.ndarray:
    """Merge two states and all that follows from it. Returns each state's survivor."""
    survivors = np.arange(chart.totals[0].size)
    pending = [(widen(state), widen(twin), False)]
    for first, second, inferred in pending:
        first, second = root(survivors, first), root(survivors, second)
        kept, gone = min(first, second), max(first, second)
        cell, copy = chart.cells[kept], chart.cells[gone]
        if kept == gone or (
            cell.symbol != copy.symbol and UNSEEN not in (cell.symbol, copy.symbol)
        ):
            continue
        # Two ways into one state need not come from one place: either may be a warp.
        if inferred and priors.noise == 0.0 and _told_apart(chart, priors, survivors, kept, gone):
            continue
        for action in range(chart.links.shape[1]):
            left, right = (_witnessed(chart, priors, kept, action),
                           _witnessed(chart, priors, gone, action))  # fmt: skip
            link, spare = chart.links[kept, action], chart.links[gone, action]
            if left != NO_STATE and right != NO_STATE:
                tried = left == link.target and right == spare.target
                pending.append((widen(left), widen(right), not tried))
            back = spare.back if link.back == NO_STATE else link.back
            if link.target == NO_STATE:
                chart.links[kept, action] = spare
            else:
                link.tries, link.stalls = link.tries + spare.tries, link.stalls + spare.stalls
            link.back = back
        survivors[gone] = kept
        cell.symbol, cell.votes = max(cell.symbol, copy.symbol), cell.votes + copy.votes
    for each in range(len(survivors)):
        survivors[each] = survivors[survivors[each]]
    return survivors


@kernel
def _told_apart(
    chart: Chart, priors: Priors, survivors: np.ndarray, state: int, other: int
) -> bool:
    """Whether some word has been tried from both, with different symbols."""
    pairs = [(widen(state), widen(other))]
    for first, second in pairs:
        for action in range(chart.links.shape[1]):
            left = tried_target(chart, priors, first, action)
            right = tried_target(chart, priors, second, action)
            if min(left, right) == NO_STATE:
                continue
            pair = widen(root(survivors, left)), widen(root(survivors, right))
            symbol, twin_symbol = chart.cells[pair[0]].symbol, chart.cells[pair[1]].symbol
            if symbol != twin_symbol and min(symbol, twin_symbol) >= 0:
                return True
            if pair[0] != pair[1] and len(pairs) < FOLLOWED and pair not in pairs:
                pairs.append(pair)
    return False


@inline
def _witnessed(chart: Chart, priors: Priors, state: int, action: int) -> int:
    target = tried_target(chart, priors, state, action)
    if target == NO_STATE and priors.actions[action].undoer >= 0:
        return chart.links[state, action].back
    return target


@inline
def root(parents: np.ndarray, node: int) -> int:
    while parents[node] != node:
        node = parents[node]
    return node
