"""The concept agent's file. It holds experience, from which any release can form its concepts."""

from collections import deque
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from selfreg_ros.archive import blaming, check_replaceable, read_archive, write_archive
from selfreg_ros.concepts.experience import KEPT_MEALS, Cell, Experience, Step

KIND, VERSION = "concepts", 1


def check_writable(path: str | Path, n_motions: int) -> None:
    check_replaceable(path, kind=KIND, version=VERSION, expected={"n_motions": n_motions})


def save_life(path: str | Path, experience: Experience, values: np.ndarray) -> None:
    def rows(items: Iterable[tuple[int, ...]]) -> np.ndarray:
        return np.array(list(items), np.int64).reshape(-1, 3)

    cells = experience.cells
    arrays = {
        "cells": rows((cell.symbol, cell.visits, cell.seen_at) for cell in cells),
        "closeness": np.array([cell.closeness for cell in cells], np.int64),
        "successors": np.array([cell.successors for cell in cells], np.int64),
        "meals": rows(meal for meals in experience.meals.values() for meal in meals),
        "path": rows(experience.path),
        "described": rows(step for step, _ in experience.described),
        "values": values,
    }
    for name in "moves", "larder", "remedies":
        arrays[name] = rows((*key, value) for key, value in getattr(experience, name).items())
    metadata = {
        "n_motions": experience.n_motions,
        "clock": experience.clock,
        "moving": sorted(map(int, experience.moving)),
        "looks": [list(map(int, cell.looks)) for cell in cells],
        "descriptions": [text for _, text in experience.described],
    }
    write_archive(
        path, kind=KIND, version=VERSION, metadata=metadata, arrays=arrays, must_match=["n_motions"]
    )


def load_life(path: str | Path) -> tuple[Experience, np.ndarray]:
    """The experience and the Q values."""
    archive = read_archive(path, kind=KIND, version=VERSION)
    arrays, metadata = archive.arrays, archive.metadata
    with blaming(path):
        experience = Experience(metadata["n_motions"])
        experience.clock, experience.moving = metadata["clock"], set(metadata["moving"])
        parts = arrays["cells"].tolist(), arrays["closeness"], arrays["successors"].tolist()
        for head, closeness, successors, looks in zip(*parts, metadata["looks"], strict=True):
            experience.numbers[head[0]] = len(experience.cells)
            experience.cells.append(Cell(head[0], closeness, successors, head[1], head[2]))
            experience.cells[-1].looks.extend(looks)
        for meal in map(Step._make, arrays["meals"].tolist()):
            experience.meals.setdefault(meal.motion, deque(maxlen=KEPT_MEALS)).append(meal)
        experience.path.extend(map(Step._make, arrays["path"].tolist()))
        steps = map(Step._make, arrays["described"].tolist())
        for step, text in zip(steps, metadata["descriptions"], strict=True):
            experience.hear(step, text)
        for name in "moves", "larder", "remedies":
            getattr(experience, name).update(
                ((a, b), value) for a, b, value in arrays[name].tolist()
            )
    return experience, arrays["values"]
