"""Hoshino 4.4: worlds that wrap around, and worlds with one-way warps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.maze_trials import Task, scores
from selfreg_ros.model.graph import Graph
from selfreg_ros.report.picture import draw_graph
from selfreg_ros.worlds import Outcome, World

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TASKS = (Task("torus-12x10"), Task("warp-12x10"))


def trial(task: Task, seed: int) -> tuple[Outcome, Graph, World]:
    agent, simulator = task.start(seed)
    return task.finish(agent, simulator), agent.graph(), simulator.world


def benchmark(bench: Bench) -> Result:
    results = dict(zip(TASKS, bench.map(trial, TASKS), strict=True))
    rows = [
        {"World": task.label, **scores([run[0] for run in runs]), "Paper": "exact; no step count"}
        for task, runs in results.items()
    ]

    def draw(figure: Figure) -> None:
        for axes, (task, runs) in zip(figure.subplots(1, len(TASKS)), results.items(), strict=True):
            _, graph, world = runs[0]
            draw_graph(axes, graph, world=world)
            axes.set_title(f"{task.label}, first trial")

    return Result(rows, draw, ["Median steps, from an empty model."])
