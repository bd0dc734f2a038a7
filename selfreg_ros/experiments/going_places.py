"""Routes to state ids and to names, against the shortest ones."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from selfreg_ros import Agent
from selfreg_ros.errors import InputError
from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.maze_trials import Task, tally, true_ids, walk
from selfreg_ros.report.charts import bars
from selfreg_ros.worlds import Simulator, distances_from, run_agent

TRIALS = 10
TASKS = (Task("maze-20x30"), Task("maze-20x30", noise=0.1, slip=0.1))
GOALS = 50  # state ids in each trial, besides the names
NAMES = 20  # given while the model is young, so that they have to live through its revisions
PATIENCE = 10  # a trip is given up after this many steps for each state of the world


class Trip(NamedTuple):
    by_name: bool
    reached: bool  # the agent said so, and it was true
    steps: float
    best: float  # the expected steps of a walker that sees the true state


def trial(task: Task, seed: int) -> list[Trip]:
    """Empty if the world was not learned in the first place."""
    agent, simulator = task.start(seed)
    world, named = simulator.world, {}
    between_names = max(1, 2 * world.n_states // NAMES)

    def name_now_and_then(step: int, symbol: int, action: int) -> None:
        if step % between_names == 0 and 0 < step <= NAMES * between_names and agent.status.known:
            with suppress(InputError):  # it is not sure where it is
                agent.name_state(f"step {step}")
                named[f"step {step}"] = simulator.state

    run_agent(agent, simulator, task.steps_allowed(world), on_step=name_now_and_then)
    if (ids := true_ids(agent, world)) is None:
        return []
    states = np.random.default_rng(seed).integers(world.n_states, size=GOALS).tolist()
    goals: list[tuple[str | int, int]] = [(int(ids[state]), state) for state in states]
    return [_travel(agent, simulator, place, state) for place, state in [*named.items(), *goals]]


def _travel(agent: Agent, simulator: Simulator, place: str | int, state: int) -> Trip:
    world = simulator.world
    best = distances_from(world, simulator.state)[state] / (1 - simulator.disturbances.slip)
    agent.go_to(place)
    stop = walk(agent, simulator, PATIENCE * world.n_states, lambda: agent.goal.state != "active")
    reached = agent.goal.state == "reached" and stop.state == state
    return Trip(isinstance(place, str), reached, stop.steps, best)


def detour(trips: list[Trip]) -> float:
    """Steps taken for each step of the best routes, over the trips that arrived."""
    best = sum(trip.best for trip in trips if trip.reached)
    return sum(trip.steps for trip in trips if trip.reached) / best if best else np.nan


def benchmark(bench: Bench) -> Result:
    rows = []
    for task, trials in zip(TASKS, bench.map(trial, TASKS), strict=True):
        trips = [trip for trips in trials for trip in trips]
        shortest = tally(trip.reached and trip.steps == trip.best for trip in trips)
        rows.append(
            {
                "World": task.label,
                "Learned": tally(trials),
                "Ids reached": tally(trip.reached for trip in trips if not trip.by_name),
                "Names reached": tally(trip.reached for trip in trips if trip.by_name),
                "Shortest": None if task.slip else shortest,
                "Length / best": detour(trips),
                "Target": 1.3 if task.slip else 1.0,
            }
        )
    notes = ["A goal counts as reached if the agent says so while it truly is there."]
    return Result(rows, bars("World", ["Length / best", "Target"], rows), notes)
