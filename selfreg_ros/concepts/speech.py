"""Commands into goals, and plans into descriptions. Every word for a concept is a learned one."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from selfreg_ros.concepts.experience import NONE, Experience
from selfreg_ros.concepts.formation import MOTION, OBJECT, PLACE, Concepts
from selfreg_ros.concepts.pursuit import Goal, Pursuit
from selfreg_ros.concepts.words import Lexicon, split_words
from selfreg_ros.errors import InputError

MAX_COMMAND = 1000  # characters
# A cell is not called by a name if that was due at least TELLING times there, and came RARELY.
TELLING, RARELY = 4, 0.35


def goal_of(command: str, lexicon: Lexicon, concepts: Concepts, experience: Experience) -> Goal:
    """Raises InputError, worded as the robot's answer, when there is no such goal."""
    if len(command) > MAX_COMMAND:
        raise InputError(f"That is too long: I take up to {MAX_COMMAND} characters.")
    travel = frozenset(int(concepts.motions[motion]) for motion in experience.moving)
    request = lexicon.parse(command, implied={MOTION: travel})
    places, objects = request.get(PLACE, frozenset()), request.get(OBJECT, frozenset())
    known = lexicon.meanings
    names = tuple(
        dict.fromkeys(w for w in split_words(command) if w in known and known[w].layer == PLACE)
    )
    goal = Goal(
        places, objects, NONE, names, _cells_not_called(names, places, concepts, experience)
    )
    if MOTION not in request:
        return goal
    motion = min(request[MOTION] - travel)
    fitting = concepts.objects_for(motion)
    if not (fitting & objects if objects else fitting):
        what = describe_goal(replace(goal, motion=motion), lexicon)
        raise InputError(f"I do not know how to {what}.")
    return replace(goal, objects=fitting, motion=motion)


def _cells_not_called(
    names: tuple[str, ...], places: frozenset[int], concepts: Concepts, experience: Experience
) -> frozenset[int]:
    """One concept can span two named areas, as in an open-plan kitchen. Words tell them apart."""
    heard = [
        (step.cell, split_words(text))
        for step, text in experience.described
        if concepts.place(step.cell) in places
    ]
    cells = np.array([cell for cell, _ in heard], int)
    descriptions, elsewhere = np.bincount(cells), set()
    for name in names:
        said = np.bincount(cells, [name in words for _, words in heard])
        expected = descriptions * (said / (descriptions + TELLING)).max(initial=0)
        elsewhere |= set(
            np.flatnonzero((expected >= TELLING) & (said < RARELY * expected)).tolist()
        )
    return frozenset(elsewhere)


def describe_goal(goal: Goal, lexicon: Lexicon) -> str:
    verb = _name(lexicon, MOTION, goal.motion) if goal.motion != NONE else "reach"
    things = dict.fromkeys(_name(lexicon, OBJECT, concept) for concept in sorted(goal.objects))
    return " ".join([verb, *things, *goal.place_words])


def describe_pursuit(pursuit: Pursuit, here: int, lexicon: Lexicon) -> str:
    """Such as "go bedroom, go corridor, go kitchen, drink beverage"."""
    concepts, goal = pursuit.concepts, pursuit.goal
    go = _name(lexicon, MOTION, concepts.motions[min(pursuit.experience.moving)])
    ahead = [concepts.place(cell) for cell in (here, *(cell for _, cell in pursuit.route))]
    names = groupby(_name(lexicon, PLACE, place) for place in ahead if place != NONE)
    parts = [f"{go} {name}" for name, _ in names]
    if goal.objects:
        parts.append(describe_goal(Goal(objects=goal.objects, motion=goal.motion), lexicon))
    return ("searching: " if pursuit.searching else "") + ", ".join(parts)


def _name(lexicon: Lexicon, layer: str, concept: int) -> str:
    return lexicon.name(layer, concept) or f"{layer}-{concept}"
