"""Worlds to learn: generators, file readers, the simulator and scoring."""

from selfreg_ros.worlds.drawing import parse_drawing, to_drawing
from selfreg_ros.worlds.equivalence import is_exact, minimal
from selfreg_ros.worlds.grid import Grid, Side
from selfreg_ros.worlds.loading import load_grid, load_world, open_simulator, shipped_worlds
from selfreg_ros.worlds.scoring import Outcome, Scorer, run_agent
from selfreg_ros.worlds.simulator import Disturbances, Environment, Simulator
from selfreg_ros.worlds.world import World, distances_from, overhead_view, robot_view

__all__ = [
    "Disturbances",
    "Environment",
    "Grid",
    "Outcome",
    "Scorer",
    "Side",
    "Simulator",
    "World",
    "distances_from",
    "is_exact",
    "load_grid",
    "load_world",
    "minimal",
    "open_simulator",
    "overhead_view",
    "parse_drawing",
    "robot_view",
    "run_agent",
    "shipped_worlds",
    "to_drawing",
]
