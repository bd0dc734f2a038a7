"""Commands into goals, and plans into descriptions. Every word for a concept is a learned one."""

from itertools import groupby

from selfreg_ros.concepts.experience import NONE, Experience
from selfreg_ros.concepts.formation import MOTION, OBJECT, PLACE, Concepts
from selfreg_ros.concepts.pursuit import Goal, Pursuit
from selfreg_ros.concepts.words import Lexicon
from selfreg_ros.errors import InputError

MAX_COMMAND = 1000  # characters


def goal_of(command: str, lexicon: Lexicon, concepts: Concepts, experience: Experience) -> Goal:
    """Raises InputError, worded as the robot's answer, when there is no such goal."""
    if len(command) > MAX_COMMAND:
        raise InputError(f"That is too long: I take up to {MAX_COMMAND} characters.")
    travel = frozenset(int(concepts.motions[motion]) for motion in experience.moving)
    request = lexicon.parse(command, implied={MOTION: travel})
    places, objects = request.get(PLACE, frozenset()), request.get(OBJECT, frozenset())
    if MOTION not in request:
        return Goal(places, objects)
    motion = min(request[MOTION] - travel)
    fitting = concepts.objects_for(motion)
    if not (fitting & objects if objects else fitting):
        raise InputError(
            f"I do not know how to {describe_goal(Goal(places, objects, motion), lexicon)}."
        )
    return Goal(places, fitting, motion)


def describe_goal(goal: Goal, lexicon: Lexicon) -> str:
    words = [_name(lexicon, MOTION, goal.motion)] if goal.motion != NONE else ["reach"]
    for layer, chosen in (OBJECT, goal.objects), (PLACE, goal.places):
        words += dict.fromkeys(_name(lexicon, layer, concept) for concept in sorted(chosen))
    return " ".join(words)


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
