"""Hoshino 4.2.1: steps to find out where it is, by identification, forward and random moves."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from selfreg_ros import Agent
from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.baselines import FORWARD, OWN, RANDOM, Moves
from selfreg_ros.experiments.maze_trials import Task, true_ids
from selfreg_ros.report.charts import bars
from selfreg_ros.worlds import Simulator, load_world

TRIALS = 10
WORLD = "rooms-12x10"
PLACEMENTS = 100  # in each trial; ten trials make the paper's 1,000
PAPER_ENTROPY = 1.0  # bits at which the paper's agent counts as known
PATIENCE = 200  # steps
ANYWHERE, IN_THE_ROOM = "anywhere", "in the room"
PAPER = {
    (ANYWHERE, OWN): 1.8,
    (ANYWHERE, FORWARD): 2.1,
    (ANYWHERE, RANDOM): 2.8,
    (IN_THE_ROOM, OWN): 2.0,
    (IN_THE_ROOM, FORWARD): 3.9,
    (IN_THE_ROOM, RANDOM): 5.4,
}


class Placement(NamedTuple):
    to_one_bit: int  # steps until the paper would call the agent known
    to_known: int
    wrong: bool


def trial(case: tuple[str, str], seed: int) -> list[Placement]:
    """Empty if the world was not learned in the first place."""
    where, strategy = case
    task, world = Task(WORLD), load_world(WORLD, seed)
    agent, simulator = task.start(seed, world)
    task.finish(agent, simulator)
    if (ids := true_ids(agent, simulator.world)) is None:
        return []
    moves = Moves(simulator)
    agent.planner.plug_in(None, moves.strategy(strategy))
    places = np.flatnonzero((world.symbols == 0) | (where == ANYWHERE))  # 0: no wall in sight
    starts = np.random.default_rng(seed).choice(places, PLACEMENTS).tolist()
    return [_place(agent, simulator, moves, start, ids) for start in starts]


def _place(
    agent: Agent, simulator: Simulator, moves: Moves, start: int, ids: np.ndarray
) -> Placement:
    simulator.kidnap(start)
    agent.new_episode()
    moves.came_from, to_one_bit = -1, PATIENCE
    for steps in range(PATIENCE + 1):
        action = agent.step(simulator.symbol)
        status = agent.status
        if round(status.entropy, 3) <= PAPER_ENTROPY:
            to_one_bit = min(to_one_bit, steps)
        if status.known:
            break
        moves.note(action)
        simulator.step(action)
    return Placement(to_one_bit, steps, status.state != ids[simulator.state])


def benchmark(bench: Bench) -> Result:
    rows = []
    for (case, paper), trials in zip(PAPER.items(), bench.map(trial, PAPER), strict=True):
        found = np.array([each for placements in trials for each in placements]).reshape(-1, 3)
        rows.append(
            {
                "Placed, strategy": ", ".join(case),
                "Steps to 1 bit": found[:, 0].mean(),
                "Paper": paper,
                "Steps to known": found[:, 1].mean(),
                "Deviation": found[:, 1].std(),
                "Wrong": f"{found[:, 2].sum():.0f}/{len(found):,}",
            }
        )
    notes = [f"Mean steps in a learned {WORLD}. The paper stops at 1 bit; our known is stricter."]
    columns = ["Steps to 1 bit", "Paper", "Steps to known"]
    return Result(rows, bars("Placed, strategy", columns, rows, unit="steps"), notes)
