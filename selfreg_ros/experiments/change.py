"""Steps to an exact model again after a door opens or shuts, or a wing appears or is cut off."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from selfreg_ros import Agent
from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.maze_trials import PATROL, Task, median_step, tally, walk
from selfreg_ros.report.charts import bars
from selfreg_ros.worlds import Grid, Side, World, load_grid, load_world, overhead_view, run_agent
from selfreg_ros.worlds.equivalence import Matcher
from selfreg_ros.worlds.grid import EAST
from selfreg_ros.worlds.world import reachable, renumbered

TRIALS = 5
TASKS = (Task("maze-20x30", config=PATROL), Task("maze-20x30", noise=0.1, config=PATROL))
ALLOWED, ALLOWED_PER_NEW_STATE = 300, 3  # the target, in steps from first meeting the change
OVERTIME = 3  # the run goes on for this many times the target, to see that the model stays exact
WING_COLUMNS = 3


class Change(NamedTuple):
    name: str
    wing: bool  # the door is the only way to a part of the world
    opens: bool


CHANGES = (
    Change("A door opens", wing=False, opens=True),
    Change("A door shuts", wing=False, opens=False),
    Change("A new wing appears", wing=True, opens=True),
    Change("A wing is cut off", wing=True, opens=False),
)


class Recovery(NamedTuple):
    met_after: float  # steps of patrol from the change to a cell beside the door
    steps: float  # from there to an exact model
    allowed: int
    intact: bool  # every state that is still there has kept its id
    kept: bool  # what was cut off is still in the model, and is refused as a goal


def trial(case: tuple[Task, Change], seed: int) -> Recovery | None:
    """None if the world was not learned in the first place."""
    task, change = case
    world = _with_wing(task.world, seed) if change.wing else load_world(task.world, seed, doors=1)
    agent, simulator = task.start(seed, world if change.opens else world.with_door_toggled(0))
    if not task.finish(agent, simulator).exact:
        return None
    before, after = simulator.world, simulator.world.with_door_toggled(0)
    old_ids = _ids(agent, before)
    beside, stays = before.symbols != after.symbols, reachable(after.successors, after.start)
    while beside[simulator.state] or simulator.state not in stays:
        simulator.step(agent.step(simulator.symbol))
    simulator.toggle_door(0)

    changed_at, budget = simulator.steps, task.steps_allowed(after)
    while not beside[simulator.state] and simulator.steps < changed_at + budget:
        walk(agent, simulator, 1)
    met_at = simulator.steps
    allowed = ALLOWED + ALLOWED_PER_NEW_STATE * max(0, len(stays) - len(old_ids))
    outcome = run_agent(agent, simulator, OVERTIME * allowed, until_done=False)

    new_ids = _ids(agent, after)
    lost = [old_ids[state] for state in old_ids.keys() - set(stays.tolist())]
    whole = agent.graph(unreachable=True)
    return Recovery(
        met_after=met_at - changed_at,
        steps=np.inf if outcome.exact_at is None else outcome.exact_at - met_at,
        allowed=allowed,
        intact=bool(new_ids) and all(old_ids.get(state, i) == i for state, i in new_ids.items()),
        kept=bool(np.isin(lost, whole.ids[~whole.reachable]).all())
        and all(agent.go_to(state_id).state == "unreachable" for state_id in lost),
    )


def _with_wing(spec: str, seed: int) -> World:
    """A second maze to the east, behind a shut door."""
    main = load_grid(spec, seed)
    rows, columns = main.shape
    wing = load_grid(f"maze-{rows}x{WING_COLUMNS}", seed + 1)
    is_open = np.concatenate([main.is_open, wing.is_open], axis=1)
    grid = Grid(is_open, np.ones(is_open.shape[:2], bool), start=(0, 0))
    return overhead_view(replace(grid, doors=(Side(rows // 2, columns - 1, EAST),)))


def _ids(agent: Agent, world: World) -> dict[int, int]:
    """The agent's id for each state that can be reached; empty unless the model is exact."""
    kept, graph = reachable(world.successors, world.start), agent.graph()
    part = World(world.symbols[kept], renumbered(world.successors, kept))
    rows = Matcher(part).match(graph, spare_states=True)
    return {} if rows is None else dict(zip(kept.tolist(), graph.ids[rows].tolist(), strict=True))


def benchmark(bench: Bench) -> Result:
    cases, rows = [(task, change) for task in TASKS for change in CHANGES], []
    for (task, change), trials in zip(cases, bench.map(trial, cases), strict=True):
        runs = [run for run in trials if run]
        cuts_off = change.wing and not change.opens
        rows.append(
            {
                "Change": f"{change.name}, {task.noise:.0%} noise" if task.noise else change.name,
                "Met after": median_step(run and run.met_after for run in trials),
                "Exact again after": median_step(run and run.steps for run in trials),
                "Target": max((run.allowed for run in runs), default=None),
                "Within target": tally(run and run.steps <= run.allowed for run in trials),
                "Ids intact": tally(run and run.intact for run in trials),
                "Kept as unreachable": tally(run.kept for run in runs) if cuts_off else None,
            }
        )
    notes = [f"Median steps of a patrolling agent in {TASKS[0].world}."]
    return Result(rows, bars("Change", ["Exact again after", "Target"], rows, unit="steps"), notes)
