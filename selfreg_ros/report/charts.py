"""Figures on matplotlib, which is imported only when one is saved."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from selfreg_ros.archive import replacing
from selfreg_ros.report.table import plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def save_figure(path: str | Path, draw: Callable[[Figure], object]) -> None:
    """Let `draw` fill a new figure, and save it in the format that the file's ending names."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 5), dpi=130, layout="constrained")
    draw(figure)
    with replacing(path) as file:
        figure.savefig(file, format=Path(path).suffix[1:].lower() or "png")


def bars(
    label: str,
    columns: Sequence[str],
    rows: Sequence[Mapping[str, Any]],
    *,
    unit: str = "",
    log: bool = False,
) -> Callable[[Figure], None]:
    """A drawing of a table: one group of bars a row, one bar for each of `columns`."""

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        height = 0.8 / len(columns)
        for number, column in enumerate(columns):
            values = np.array([plain(row.get(column)) for row in rows], float)
            places = np.arange(len(rows)) + (number + 0.5) * height - 0.4
            axes.barh(places, values, height, label=column, log=log)
        axes.set_yticks(range(len(rows)), [str(row[label]) for row in rows])
        axes.invert_yaxis()
        axes.set_xlabel(unit)
        axes.legend()

    return draw
