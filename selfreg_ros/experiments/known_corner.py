"""The paper's starting point (section 4.1): an agent that has already learned one corner."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from selfreg_ros import Agent
from selfreg_ros.experiments.maze_trials import Task
from selfreg_ros.worlds import Grid, Simulator, load_grid, overhead_view
from selfreg_ros.worlds.grid import EAST, SOUTH

ROWS, COLUMNS = 6, 10
LESSON = 16_000  # steps inside the corner, as in the paper


def start_in_known_corner(task: Task, seed: int) -> tuple[Agent, Simulator]:
    """The lesson is a random walk that never leaves the top left corner. It is not counted."""
    world = overhead_view(_with_connected_corner(load_grid(task.world, seed), seed))
    agent, simulator = task.start(seed, world)
    assert world.cells is not None
    inside = (world.cells[:, 0] < ROWS) & (world.cells[:, 1] < COLUMNS)
    allowed = [np.flatnonzero(row).tolist() for row in inside[simulator.world.successors]]
    for draw in np.random.default_rng([seed, 1]).random(LESSON).tolist():
        agent.observe(agent.last_action, simulator.symbol)
        choices = allowed[simulator.state]
        agent.last_action = choices[int(draw * len(choices))]
        simulator.step(agent.last_action)
    simulator.steps = 0
    return agent, simulator


def _with_connected_corner(grid: Grid, seed: int) -> Grid:
    """A maze's corner falls apart without the rest, so its inside becomes a maze of its own."""
    corner = load_grid(f"maze-{ROWS}x{COLUMNS}", seed + 1).is_open
    east, south = (grid.is_open[..., side].copy() for side in (EAST, SOUTH))
    east[:ROWS, : COLUMNS - 1] = corner[:, :-1, EAST]
    south[: ROWS - 1, :COLUMNS] = corner[:-1, :, SOUTH]
    return replace(Grid.from_passages(east, south), start=(0, 0))
