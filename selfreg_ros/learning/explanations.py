"""The ways in which one rival can explain one more step, each with its probability.

A rival is a path: the last committed step, then the steps that are still open to revision. The
states and transitions that it adds to the chart are read off that path.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from selfreg_ros.jit import inline, leaf, widen
from selfreg_ros.learning.chart import (
    RANDOM,
    UNSEEN,
    Chart,
    blocked_chance,
    entry_chance,
    is_chance,
    state_at,
    tried_target,
    undone_to,
)
from selfreg_ros.learning.commit import (
    FIRM_VOTES,
    FIRST,
    JUMPED,
    NEW,
    NOISY,
    ODD,
    RESYMBOLED,
    SECOND,
    SLIPPED,
    STEP,
    is_undoable,
)
from selfreg_ros.learning.priors import Priors
from selfreg_ros.model.graph import mixed
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE

STATE_COST = 0.1  # nats; without it an endless chain predicts as well as a loop does
ODD_CHANCE = 1e-3  # that a first try breaks the laws
JUMP_CHANCE = 1e-4  # that a tried transition does something else
CHANGE_CHANCE = 2e-4  # that a state has come to show another symbol
OTHER_SIDE = 0.3  # that its neighbour has too, if a wall between them has come or gone
RANDOM_CHANCE = 5e-5  # that a state shows random symbols
UNSETTLED = 20.0  # times as likely, for a state whose symbol has not yet been seen to hold
RELAPSE_CHANCE = 0.05  # that an outcome seen once, and not yet cleared, comes again
ELSEWHERE = 0.15  # share of all such cases that end in a new state

Place = tuple[int, int, int, int]  # state, symbol, phase, pose

OFFER = np.dtype([*STEP.descr, ("weight", np.float64), ("key", np.int64), ("rival", np.int64)])


class Story(NamedTuple):
    """One rival, and where its offers go."""

    path: np.ndarray  # STEP
    actions: np.ndarray  # beside `path`
    rival: int
    weight: float
    key: int  # a hash of what it adds to the chart beyond what the laws would infer
    size: int  # states, with its own
    offers: np.ndarray  # OFFER
    tally: np.ndarray  # how many offers there are


@leaf
def place_of(chart: Chart, path: np.ndarray, state: int) -> Place:
    cell = chart.cells[state]
    random = state < chart.totals[0].size and cell.symbol == RANDOM
    for i in range(0 if random else len(path) - 1, 0, -1):
        # Only the step that takes a state for random says so; the chart may since know better.
        if path[i].state == state and (path[i].symbol != RANDOM or path[i].marks & RESYMBOLED):
            return widen(state), widen(path[i].symbol), widen(path[i].phase), path[i].pose
    return widen(state), widen(cell.symbol), widen(cell.phase), cell.pose


@leaf
def look_ahead(
    chart: Chart, priors: Priors, path: np.ndarray, actions: np.ndarray, place: Place, action: int
) -> tuple[int, int]:
    """The action's tried target, and the state that the laws point at; each may be NO_STATE."""
    state, _, phase, pose = place
    pose += priors.motions[phase, action].shift
    undoer, back, there, changed = priors.actions[action].undoer, NO_STATE, NO_STATE, False
    for i in range(len(path) - 1, 0, -1):
        step = path[i]
        if step.marks & FIRST:
            source = path[i - 1].state
            if source == state and actions[i] == action and not changed:
                return step.state, NO_STATE
            if step.state == state != source and actions[i] == undoer and is_undoable(step.marks):
                back = source
        if step.marks & NEW and step.pose == pose:
            there = step.state
        changed |= step.state == state and step.marks & RESYMBOLED > 0
    if state < chart.totals[0].size:
        if not changed and tried_target(chart, priors, state, action) != NO_STATE:
            return chart.links[state, action].target, NO_STATE
        if back == NO_STATE:
            back = undone_to(chart, priors, state, action)
    if back == NO_STATE:
        back = state_at(chart, pose, NO_STATE)
    return NO_STATE, there if back == NO_STATE else back


@leaf
def explain(
    chart: Chart, priors: Priors, story: Story, action: int, seen: int, wide: bool, roam: bool
) -> None:
    """Offer the law-abiding explanations; if `wide` some others, and if `roam` every state."""
    path = story.path
    if action == NO_ACTION:
        _anywhere(chart, priors, story, NO_STATE, 1.0, 0, action, seen, roam)
        return
    here = place_of(chart, path, path[len(path) - 1].state)
    state, symbol, phase, pose = here
    tried, pointer = look_ahead(chart, priors, path, story.actions, here, action)
    works = 1.0 - priors.slip
    if tried != NO_STATE:
        other = 0.0
        if state < chart.totals[0].size and chart.links[state, action].target == tried:
            link = chart.links[state, action]
            if is_chance(link):
                other = link.other_tries / (link.other_tries + link.tries)
            elif link.other != NO_STATE and (link.wanted > 0 or wide):
                other = RELAPSE_CHANCE if link.wanted > 0 else JUMP_CHANCE
            if other > 0.0:
                second = place_of(chart, path, link.other)
                _arrive(chart, priors, story, second, works * other, SECOND, action, seen, wide)
        chance = 1.0 - other if tried == state else works * (1.0 - other)
        _arrive(chart, priors, story, place_of(chart, path, tried), chance, 0, action, seen, wide)
        if tried != state:
            _arrive(chart, priors, story, here, priors.slip, SLIPPED, action, seen, wide)
        if wide:
            _anywhere(chart, priors, story, tried, JUMP_CHANCE, JUMPED, action, seen, roam)
        return

    blocked = blocked_chance(priors, symbol, action)
    if state < chart.totals[0].size and blocked > 0.0 and priors.slip > 0.0:
        link = chart.links[state, action]
        stalls = link.stalls * (link.target in (NO_STATE, state))
        blocked /= blocked + (1.0 - blocked) * priors.slip ** min(stalls, 20)
    if blocked > 0.5:
        _arrive(chart, priors, story, here, 1 - works * (1 - blocked), FIRST, action, seen, wide)
    else:
        marks = FIRST if blocked > 0.0 else FIRST | ODD
        chance = blocked + ODD_CHANCE * wide
        _arrive(chart, priors, story, here, chance, marks, action, seen, wide)
        _arrive(
            chart, priors, story, here, priors.slip * (1 - blocked), SLIPPED, action, seen, wide
        )
    moves, marks = works * (1.0 - blocked), FIRST
    if wide and moves == 0.0:
        moves, marks = ODD_CHANCE, FIRST | ODD
    if pointer != NO_STATE:
        there = place_of(chart, path, pointer)
        entry = entry_chance(priors, there[1], action)
        chance = moves * max(entry, 0.1 * wide)
        _arrive(chart, priors, story, there, chance, marks, action, seen, wide)
        if entry < 0.5 and _has_changed(chart, path, state):
            # A door that has opened on this side has opened on the other.
            chance = moves * entry_chance(priors, seen, action) * OTHER_SIDE / priors.n_symbols
            there = pointer, seen, there[2], there[3]
            _offer(story, there, chance, marks | RESYMBOLED, action, mixed(pointer, seen))
    elif moves > 0.0:
        motion, chance = priors.motions[phase, action], moves * np.exp(-STATE_COST)
        there = story.size, UNSEEN, motion.phase, pose + motion.shift
        _arrive(chart, priors, story, there, chance, marks | NEW, action, seen, wide)
    if wide:
        _anywhere(chart, priors, story, pointer, ODD_CHANCE, FIRST | ODD, action, seen, roam)


@leaf
def _anywhere(
    chart: Chart,
    priors: Priors,
    story: Story,
    but: int,
    chance: float,
    marks: int,
    action: int,
    seen: int,
    roam: bool,
) -> None:
    """A new state in a frame of its own or, if `roam`, any state that shows the symbol."""
    fresh = story.size, UNSEEN, 0, mixed(story.size, chart.totals[0].clock + len(story.path))
    _arrive(chart, priors, story, fresh, chance * ELSEWHERE, marks | NEW, NO_ACTION, seen, False)
    committed = chart.totals[0].size
    for state in range(story.size if roam else 0):
        if state != but and (state >= committed or chart.cells[state].symbol == seen):
            place = place_of(chart, story.path, state)
            if place[1] == seen:
                _offer(story, place, chance * (1 - priors.noise) / story.size, marks, action, 0)


@leaf
def _arrive(
    chart: Chart,
    priors: Priors,
    story: Story,
    place: Place,
    chance: float,
    marks: int,
    action: int,
    seen: int,
    wide: bool,
) -> None:
    """Explain the symbol, given the state that was reached."""
    if chance == 0.0:
        return
    state, symbol, phase, pose = place
    honest, stray = 1.0 - priors.noise, priors.noise / priors.n_symbols
    shown, key = (state, seen, phase, pose), mixed(state, seen)
    source = story.path[len(story.path) - 1].state
    if symbol == seen:
        _offer(story, place, chance * (honest + stray), marks, action, 0)
    elif symbol == RANDOM:
        _offer(story, place, chance / priors.n_symbols, marks, action, 0)
    elif symbol == UNSEEN:
        prior = _symbol_chance(chart, priors, story, place, marks, action, seen)
        _offer(story, shown, chance * honest * prior, marks, action, key)
        _offer(story, place, chance * stray, marks | NOISY, action, 0)
    else:
        _offer(story, place, chance * stray, marks | NOISY, action, 0)
        # At a first try, a wrong pose is likelier than a change, unless a door is in the story.
        plausible = not marks & FIRST or source == state or _has_changed(chart, story.path, source)
        wrong = CHANGE_CHANCE * wide * (1.0 if plausible else 0.01)
        if state < chart.totals[0].size and chart.cells[state].symbol == symbol:
            cell = chart.cells[state]
            if stray > 0.0 and cell.last_seen == seen:  # it may have changed before the last visit
                wrong /= max(stray, CHANGE_CHANCE)
            wrong += priors.noise * stray ** max(0, cell.votes - 1) * (cell.votes <= 2)
            wrong += 0.1 * wide * (cell.changes > 0)
            wrong += OTHER_SIDE * _faces_shut_door(chart, priors, story.path, state, seen)
        _offer(story, shown, chance * wrong / priors.n_symbols, marks | RESYMBOLED, action, key)
    if symbol != seen and symbol != RANDOM and not marks & NEW and (wide or stray > 0.0):
        unsettled = state >= chart.totals[0].size or chart.cells[state].votes < FIRM_VOTES
        chance *= RANDOM_CHANCE * (UNSETTLED if unsettled else wide) / priors.n_symbols
        if unsettled or source == state or not marks & FIRST:
            place = state, widen(RANDOM), phase, pose
            _offer(story, place, chance, marks | RESYMBOLED, action, mixed(state, RANDOM))


@inline
def _has_changed(chart: Chart, path: np.ndarray, state: int) -> bool:
    changed = state < chart.totals[0].size and chart.cells[state].changed_at > 0
    for step in path:
        changed |= step.state == state and step.marks & RESYMBOLED > 0
    return changed


@leaf
def _faces_shut_door(chart: Chart, priors: Priors, path: np.ndarray, state: int, seen: int) -> bool:
    """Whether `seen` has a new wall, toward a neighbour that has come to show it too."""
    for action in range(len(priors.actions)):
        beyond, was = chart.links[state, action].target, chart.cells[state].symbol
        walled = blocked_chance(priors, was, action) < 0.5 < blocked_chance(priors, seen, action)
        if walled and NO_STATE != beyond != state and _has_changed(chart, path, beyond):
            return entry_chance(priors, place_of(chart, path, beyond)[1], action) < 0.5
    return False


@leaf
def _symbol_chance(
    chart: Chart, priors: Priors, story: Story, place: Place, marks: int, action: int, seen: int
) -> float:
    """The prior for a state's symbol, given how the state was entered and has behaved."""
    path, chance = story.path, 1.0 / priors.n_symbols
    entered = len(path)
    if not marks & NEW:
        entered, action = 0, NO_ACTION
        for i in range(1, len(path)):
            if path[i].state == place[0] and path[i].marks == NEW | FIRST | NOISY:
                entered, action = i, story.actions[i]
    if action != NO_ACTION:
        before, chance = path[entered - 1].symbol, priors.rules[seen, action].arrival
        if before >= 0:
            rule = priors.rules[before, action]
            different = min(1.0, chance / (1.0 - min(rule.arrival, 0.9)))
            different += rule.habit * ((seen == rule.usual) - different)
            chance = rule.repeat if seen == before else (1.0 - rule.repeat) * different
        chance *= entry_chance(priors, seen, action)
    for each in range(0 if marks & NEW else len(priors.actions)):
        tried = look_ahead(chart, priors, path, story.actions, place, each)[0]
        if tried != NO_STATE:
            now, assumed = blocked_chance(priors, seen, each), blocked_chance(priors, UNSEEN, each)
            if tried != place[0]:
                now, assumed = 1.0 - now, 1.0 - assumed
            chance *= now / max(assumed, ODD_CHANCE)
    return min(chance, 1.0)


@inline
def _offer(story: Story, place: Place, chance: float, marks: int, action: int, key: int) -> None:
    if chance == 0.0 or story.tally[0] == len(story.offers):
        return
    offer = story.offers[story.tally[0]]
    story.tally[0] += 1
    offer.state, offer.symbol, offer.phase, offer.pose = place
    offer.marks, offer.weight, offer.rival = marks, story.weight * chance, story.rival
    if marks & NEW:
        key += mixed(place[3], place[0])
    if marks & ODD:
        key += mixed(mixed(story.path[len(story.path) - 1].state, action), place[0])
    offer.key = story.key + key
