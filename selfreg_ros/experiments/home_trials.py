"""One life in a home, and the tests that follow it."""

from __future__ import annotations

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from selfreg_ros.concepts.agent import ConceptAgent, ConceptConfig
from selfreg_ros.concepts.corpus import tally
from selfreg_ros.concepts.formation import MOTION, OBJECT, PLACE, documents, place_histograms
from selfreg_ros.concepts.lda import LDA
from selfreg_ros.qlearning import QLearner
from selfreg_ros.worlds.home import (
    MEAL_REWARD,
    MOTION_CLASSES,
    MOTIONS,
    THROUGH_WALL,
    VERBS,
    Home,
)
from selfreg_ros.worlds.home_plan import DRINK, FOOD, NOTHING, load_home
from selfreg_ros.worlds.world import distances_from

ONLINE_LIFE, BATCH_LIFE = 40, 200  # steps for each cell; Q-learning alone is slow to see it all
SCORED_STEPS = 1000  # after the life, for the concepts
STARTS = 5  # for each need and command
FOOD_MOVES = 25
GIVE_UP = 300  # steps after which a task counts as failed
Q_GIVE_UP = 20_000
# The best of a sweep over rate, discount, epsilon and initial value, for these two tests.
Q_BASELINE = {"rate": 0.7, "discount": 0.8, "epsilon": 0.0, "initial": 10.0}


@dataclass(frozen=True)
class Setting:
    config: ConceptConfig
    world: str = ""  # by default, a generated home of random size
    through_wall: float = THROUGH_WALL


class Task(NamedTuple):
    """Swallow `thing`, if any, in `room`, if any. Without a room it is a need, else a command."""

    thing: int
    room: str = ""

    def cells(self, home: Home) -> np.ndarray:
        in_room = np.take(home.plan.room_names, home.plan.rooms) == self.room
        return (in_room | (not self.room)) & ((home.things == self.thing) | (self.thing == NOTHING))


def adjusted_rand_index(first: Any, second: Any) -> float:
    rows, columns = (np.unique(labels, return_inverse=True)[1] for labels in (first, second))
    table = tally(rows, columns, (rows.max() + 1, columns.max() + 1)).astype(float)
    both, across, down, total = (
        np.sum(n * (n - 1) / 2) for n in (table, table.sum(axis=0), table.sum(axis=1), table.sum())
    )
    chance = across * down / total
    ceiling = (across + down) / 2 - chance
    return float((both - chance) / ceiling) if ceiling else 1.0


def trial(setting: Setting, seed: int) -> dict[str, Any]:
    rng = np.random.default_rng([seed, 2])
    plan = load_home(setting.world or f"home-{rng.integers(7, 12)}x{rng.integers(7, 15)}", seed)
    home = Home(plan, seed, through_wall=setting.through_wall)
    agent = ConceptAgent(len(MOTIONS), seed, setting.config)
    life = len(plan.rooms) * (ONLINE_LIFE if setting.config.online else BATCH_LIFE)
    live(agent, home, life)
    result: dict[str, Any] = {"cells": len(plan.rooms), "life": life, "meals": home.meals}
    agent.form_concepts()
    result |= score_concepts(agent, home, seed)
    names = dict.fromkeys(plan.room_names)
    stocked = [Task(thing, room) for thing in (FOOD, DRINK) for room in names]
    tasks = [Task(FOOD), Task(DRINK), *(Task(NOTHING, room) for room in names)]
    tasks += [task for task in stocked if task.cells(home).any()]
    result["tasks"], result["new_commands"], result["moved_food"] = [], [], []
    for task in tasks:
        for start in rng.choice(np.flatnonzero(~task.cells(home)), STARTS).tolist():
            shortest = distances_from(plan.world, start)[task.cells(home)].min()
            steps, served = serve(agent, home, task, start)
            result["tasks"].append((served, steps, shortest + (task.thing != NOTHING)))
            if task.thing == NOTHING:
                baseline = q_serve(q_baseline(home, rng), home, task, start)
                result["new_commands"].append((steps if served else GIVE_UP, baseline, shortest))
    trained = q_baseline(home, rng)
    for start in rng.integers(len(plan.rooms), size=len(plan.rooms)).tolist():
        q_serve(trained, home, Task(FOOD), start)
    for start in rng.integers(len(plan.rooms), size=FOOD_MOVES).tolist():
        changed = with_food_moved(home, rng)
        steps, _ = serve(deepcopy(agent), changed, Task(FOOD), start)
        baseline = q_serve(deepcopy(trained), changed, Task(FOOD), start)
        shortest = distances_from(plan.world, start)[changed.things == FOOD].min() + 1
        result["moved_food"].append((steps, baseline, shortest))
    return result


def with_food_moved(home: Home, rng: np.random.Generator) -> Home:
    changed = deepcopy(home)
    changed.rng = np.random.default_rng(rng.integers(2**32))
    changed.move_food()
    return changed


def live(agent: ConceptAgent, home: Home, n_steps: int) -> None:
    agent.new_episode()
    percept = home.sense()
    for _ in range(n_steps):
        percept = home.step(agent.step(percept))


def score_concepts(agent: ConceptAgent, home: Home, seed: int) -> dict[str, Any]:
    """Places over all cells; motions and objects over the steps of a further stretch of life."""
    agent, home = deepcopy(agent), deepcopy(home)
    concepts, experience, dynamics = agent.concepts, agent.experience, agent.dynamics
    assert concepts is not None and dynamics is not None
    numbers = [
        experience.numbers.get(cell, len(concepts.places)) for cell in range(len(home.kinds))
    ]
    places = [concepts.place(number) for number in numbers]
    flat = LDA(len(concepts.joint), random_state=seed).fit(documents(experience))
    flat_places = np.append(
        flat.transform({PLACE: place_histograms(experience)}).argmax(axis=1), -1
    )
    flat_motions, flat_objects = (
        flat.transform({layer: np.eye(flat.widths_[layer])}).argmax(axis=1)
        for layer in (MOTION, OBJECT)
    )
    agent.new_episode()
    percept, steps = home.sense(), []
    for _ in range(SCORED_STEPS):
        motion = agent.step(percept)
        looks = experience.cells[agent.here].looks
        voted = (
            concepts.voted_object(looks),
            np.bincount(flat_objects.take(looks, mode="clip")).argmax(),
        )
        steps.append((motion, home.things[home.cell], percept.look, *voted))
        percept = home.step(motion)
    motions, things, seen, objects, flat_voted = np.array(steps).T
    lexicon, rooms = concepts.lexicon(experience), home.plan.rooms
    named = [lexicon.name(PLACE, place) for place in places]
    return {
        "place": adjusted_rand_index(rooms, places),
        "motion": adjusted_rand_index(MOTION_CLASSES[motions], concepts.motions[motions]),
        "object": adjusted_rand_index(things, objects),
        "one_look": adjusted_rand_index(things, np.take(concepts.objects, seen)),
        "flat_place": adjusted_rand_index(rooms, flat_places[numbers]),
        "flat_motion": adjusted_rand_index(MOTION_CLASSES[motions], flat_motions[motions]),
        "flat_object": adjusted_rand_index(things, flat_voted),
        "named": np.mean(np.take(home.plan.room_names, rooms) == named),
        "states": len(dynamics.states),
        "true_states": len(set(zip(rooms, home.things, strict=True))),
        "counts": [links.shape[1] for links in concepts.model.links_.values()],
        "picture": (home.plan, places, named),
    }


def serve(agent: ConceptAgent, home: Home, task: Task, start: int) -> tuple[int, bool]:
    """Steps taken, and whether the task was truly served. A command ends when the agent says so."""
    home.cell, need, right = start, 0 if task.room else task.thing, task.cells(home)
    home.need = need
    agent.command("")
    agent.new_episode()
    if task.room:
        agent.command(f"{VERBS[task.thing]} {task.room}")
    percept = home.sense()
    for steps in range(GIVE_UP):
        motion = agent.step(replace(percept, speech=""))
        if agent.task != "active" if task.room else percept.reward > 0:
            believed = agent.task == "done" or not task.room
            acted = percept.swallowed or task.thing == NOTHING
            return steps, bool(believed and acted and right[home.cell])
        percept = home.step(motion)
    return GIVE_UP, False


def q_baseline(home: Home, rng: np.random.Generator) -> QLearner:
    """A fresh table for one task. It is told where the walls are."""
    learner = QLearner(len(MOTIONS), seed=int(rng.integers(2**32)), **Q_BASELINE)
    successors = home.plan.world.successors[:, :4]
    learner.reserve(len(successors))
    learner.allowed[:, :4] = successors != np.arange(len(successors))[:, None]
    return learner


def q_serve(learner: QLearner, home: Home, task: Task, cell: int) -> int:
    """Steps until Q-learning is rewarded for the task."""
    right, successors = task.cells(home), home.plan.world.successors
    for steps in range(1, Q_GIVE_UP):
        motion = learner.choose(cell)
        after = cell if MOTION_CLASSES[motion] else successors[cell, motion]
        if right[after] and MOTION_CLASSES[motion] == task.thing:
            learner.learn(cell, motion, MEAL_REWARD, -1)
            return steps
        learner.learn(cell, motion, 0, after)
        cell = after
    return Q_GIVE_UP
