"""Grid maps of the Moving AI path-finding benchmarks."""

from __future__ import annotations

import re

import numpy as np

from selfreg_ros.errors import InputError
from selfreg_ros.worlds.grid import Grid, check_size
from selfreg_ros.worlds.text import check_keys, numbered_lines

PASSABLE = ".GS"  # ground and swamp
BLOCKED = "@OTW"  # out of bounds, trees, and water, which cannot be entered from the ground


def is_moving_ai(text: str) -> bool:
    return re.match(r"\s*(type|height|width)[ \t]+\w", text, re.IGNORECASE) is not None


def parse_moving_ai(text: str, source: object) -> Grid:
    lines = iter(numbered_lines(text))
    header: dict[str, str] = {}
    for number, line in lines:
        key, *values = line.lower().split()
        if key == "map" and not values:
            break
        if len(values) != 1:
            raise InputError(f"{source}:{number}: expected 'height N', 'width N' or 'map'")
        if key in ("height", "width") and not re.fullmatch("[0-9]{1,9}", values[0]):
            raise InputError(f"{source}:{number}: the {key} must be a whole number")
        header[key] = values[0]
    check_keys(header, str(source), required=("height", "width"), optional=("type",))
    height, width = int(header["height"]), int(header["width"])
    check_size(height, width, source)

    rows = []
    for number, line in lines:
        row = line.lstrip().upper()
        if odd := re.search(f"[^{PASSABLE}{BLOCKED}]", row):
            raise InputError(f"{source}:{number}: {odd[0]!r} is none of {PASSABLE}{BLOCKED}")
        if len(row) != width:
            raise InputError(f"{source}:{number}: ragged map: {len(row)} cells wide, not {width}")
        rows.append(row)
    if len(rows) != height:
        raise InputError(f"{source}: the map has {len(rows)} rows, but its height is {height}")
    terrain = np.frombuffer("".join(rows).encode(), np.uint8).reshape(height, width)
    free = np.isin(terrain, list(PASSABLE.encode()))
    if not free.any():
        raise InputError(f"{source}: the map has no free cell")
    return Grid.from_free_cells(free)
