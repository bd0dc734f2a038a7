"""A still picture of a learned graph, over the true walls where they are known."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from selfreg_ros.report.charts import save_figure
from selfreg_ros.report.placement import free_layout, spread, true_places
from selfreg_ros.worlds.equivalence import Tables
from selfreg_ros.worlds.world import World

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

EDGE_COLOUR, JUMP_COLOUR, WALL_COLOUR = "#8fa6bf", "#d9480f", "#1c2430"
LONGEST_STEP = 1.7  # cells; a longer edge is a warp, a torus passage or a mistake
MAX_JUMPS = 100  # beyond this, arrows would hide the map


def save_picture(
    path: str | Path,
    graph: Tables,
    *,
    world: World | None = None,
    layout: np.ndarray | None = None,
    title: str = "",
) -> None:
    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        draw_graph(axes, graph, world=world, layout=layout)
        axes.set_title(title, parse_math=False)

    save_figure(path, draw)


def draw_graph(
    axes: Axes, graph: Tables, *, world: World | None = None, layout: np.ndarray | None = None
) -> None:
    """States are coloured by their symbol, so look-alikes share a colour."""
    places = true_places(graph, world) if world else None
    has_geometry = places is not None or layout is not None
    if places is None:
        places = spread(free_layout(graph.successors) if layout is None else layout)
    walls = world.grid.wall_segments() if world and world.grid else np.zeros((0, 2, 2))
    points = np.concatenate([places, walls.reshape(-1, 2)])
    width, height = np.ptp(points, axis=0) + 1 if len(points) else (1, 1)
    box = np.array(axes.get_window_extent().size) * 72 / axes.figure.dpi
    unit = min(box[0] / width, box[1] / height, 40)  # points a cell
    if world and world.headings is not None:
        unit /= 2

    sources, actions = np.nonzero(graph.successors >= 0)
    pairs = np.unique(np.stack([sources, graph.successors[sources, actions]], axis=1), axis=0)
    edges = places[pairs[pairs[:, 0] != pairs[:, 1]]]
    jumps = has_geometry & (np.linalg.norm(edges[:, 0] - edges[:, 1], axis=1) > LONGEST_STEP)
    jumps &= jumps.sum() <= MAX_JUMPS
    _lines(axes, walls, WALL_COLOUR, max(0.2, unit / 11))
    _lines(axes, edges[~jumps], EDGE_COLOUR, max(0.1, unit / 11))
    arrow = {"arrowstyle": "-|>", "color": JUMP_COLOUR, "connectionstyle": "arc3,rad=0.12"}
    for tail, head in edges[jumps]:
        axes.annotate("", tuple(head), tuple(tail), arrowprops=arrow)
    colours = np.unique(graph.symbols, return_inverse=True)[1] % 20
    size = max(0.4, 0.45 * unit) ** 2
    x, y = places.T
    axes.scatter(x, y, size, colours, cmap="tab20", vmin=0, vmax=19, lw=0, zorder=3)
    axes.margins(0.03)
    axes.set_aspect("equal")
    axes.set_axis_off()


def _lines(axes: Axes, segments: np.ndarray, colour: str, width: float) -> None:
    """One path broken by NaN draws a million segments far faster than a collection."""
    broken = np.concatenate([segments, np.full((len(segments), 1, 2), np.nan)], axis=1)
    axes.plot(*broken.reshape(-1, 2).T, color=colour, lw=width, solid_capstyle="round")
