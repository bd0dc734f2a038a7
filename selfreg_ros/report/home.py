"""Homes with their floors coloured by place concept, and the word learned for each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from selfreg_ros.worlds.home_plan import DRINK, FOOD, HomePlan

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLUMNS, MOST_HOMES = 5, 20


def draw_homes(
    figure: Figure, homes: Sequence[tuple[HomePlan, Sequence[int], Sequence[str | None]]]
) -> None:
    """Each home comes with every cell's concept (-1 if never seen) and that concept's name."""
    from matplotlib import colormaps
    from matplotlib.collections import LineCollection

    homes = homes[:MOST_HOMES]
    columns = min(COLUMNS, len(homes))
    rows = -(-len(homes) // columns)
    figure.set_size_inches(max(3.4 * columns, 6), 3 * rows + 0.5)
    figure.suptitle("Place concepts and their learned names (● food, ▼ drink)")
    palette = np.array([colormaps["Set3"](k) for k in range(12)])
    for number, (plan, concepts, names) in enumerate(homes):
        axes, places = figure.add_subplot(rows, columns, number + 1), np.array(concepts)
        floor = np.ones((*plan.grid.shape, 4))
        x, y = plan.positions[places >= 0].astype(int).T
        floor[y, x] = palette[places[places >= 0] % len(palette)]
        axes.imshow(floor, origin="lower")
        axes.add_collection(
            LineCollection(list(plan.grid.wall_segments()), colors="k", clip_on=False)
        )
        for thing, shape in (FOOD, "o"), (DRINK, "v"):
            axes.plot(*plan.positions[plan.things == thing].T, shape, color="0.4")
        for place, cell in zip(*np.unique(places, return_index=True), strict=True):
            spots = plan.positions[places == place]
            is_tall = np.ptp(spots[:, 0]) < 2 <= np.ptp(spots[:, 1])
            style = {"ha": "center", "va": "center", "size": 7, "rotation": 90 * is_tall}
            axes.annotate(names[cell] or "?", spots.mean(axis=0), **style)
        axes.set_axis_off()
