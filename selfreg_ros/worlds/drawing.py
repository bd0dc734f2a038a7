"""Mazes drawn as text. Micromouse text files are drawings that use only walls and letters.

+---+---+   +
| S   k : kf|    S: the start; other letters: labels; `:` an open door; `=` a shut one
+   +===+   +
| >1|   | 1 |    >1: the move east leads to the cell marked 1
+---+---+   +    a gap in both outer walls joins them
"""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from selfreg_ros.errors import InputError
from selfreg_ros.worlds.grid import EAST, NORTH, SOUTH, WEST, Cell, Grid, Side, check_size
from selfreg_ros.worlds.text import numbered_lines

POSTS = "+oO"
ARROWS = "^>v<"  # in the order of the sides
GAP, WALL, OPEN_DOOR, SHUT_DOOR = " ", "|", ":", "="
_LEGEND = re.compile(r"\s*([^\W\d_])\s*=\s*(\w[^|]*)")
_MARK = re.compile(r"([\^>vV<]?)([0-9]+)|\S")
_BORDER = re.compile(r"^[ \t]*[+oO](?:[-=: ]+[+oO])+[ \t]*$", re.MULTILINE)


def is_drawing(text: str) -> bool:
    return _BORDER.search(text) is not None


def parse_drawing(text: str, source: object = "drawing") -> Grid:
    lines, legend = [], {}
    for number, line in numbered_lines(text):
        if entry := _LEGEND.fullmatch(line):
            legend[entry[1]] = entry[2]
        elif not line.lstrip().startswith("#"):
            lines.append((number, line))
    if not lines:
        raise InputError(f"{source}: there is no maze in it")
    picture = _Picture(lines, source)
    level, upright = picture.walls()
    east, south = upright[:, 1:], level[1:]
    grid = Grid.from_passages(*(np.isin(side, (GAP, OPEN_DOOR)) for side in (east, south)))
    is_door = np.isin(np.stack([east, south], axis=-1), (OPEN_DOOR, SHUT_DOOR))
    doors = tuple(Side(r, c, (EAST, SOUTH)[k]) for r, c, k in np.argwhere(is_door).tolist())
    return _with_marks(replace(grid, doors=doors, legend=legend), picture)


def to_drawing(grid: Grid) -> str:
    """The text that `parse_drawing` reads back as this grid."""
    rows, columns = grid.shape
    marks = dict(grid.labels)
    if grid.start is not None:
        marks[grid.start] = "S" + marks.get(grid.start, "")
    numbers = {cell: number for number, cell in enumerate(dict.fromkeys(grid.warps.values()), 1)}
    for cell, number in numbers.items():
        marks[cell] = f"{number}{marks.get(cell, '')}"
    for (row, column, side), target in grid.warps.items():
        marks[row, column] = f"{marks.get((row, column), '')}{ARROWS[side]}{numbers[target]}"
    width = max([3, *map(len, marks.values())])
    is_door = replace(grid, is_open=np.zeros_like(grid.is_open)).with_sides(grid.doors, True)
    signs = np.array([WALL, GAP, SHUT_DOOR, OPEN_DOOR])[grid.is_open + 2 * is_door.is_open]

    def level(row: np.ndarray) -> str:
        return "+" + "".join(sign.replace(WALL, "-") * width + "+" for sign in row)

    lines = [level(signs[0, :, NORTH])]
    for r in range(rows):
        cells = (marks.get((r, c), "").center(width) + signs[r, c, EAST] for c in range(columns))
        lines += [(signs[r, 0, WEST] + "".join(cells)).rstrip(), level(signs[r, :, SOUTH])]
    return "\n".join([*lines, *(f"{key} = {word}" for key, word in grid.legend.items()), ""])


class _Picture:
    """The drawing as a rectangle of characters, whose even rows hold the posts."""

    def __init__(self, lines: list[tuple[int, str]], source: object) -> None:
        self.source = source
        first_number, top = lines[0]
        self.indent = len(top) - len(top.lstrip())
        posts = [column for column, sign in enumerate(top[self.indent :]) if sign in POSTS]
        if len(posts) < 2 or posts[0] != 0 or posts[1] < 2:
            raise InputError(f"{source}:{first_number}: expected a top wall such as +---+---+")
        self.pitch, width = posts[1], len(top) - self.indent
        if (width - 1) % self.pitch:
            raise InputError(f"{source}:{first_number}: ragged maze: the cells differ in width")
        check_size(max(1, len(lines) // 2), width // self.pitch, source)
        self.numbers, rows = self._rows(lines, width)
        self.signs = np.array(rows, f"U{width}").view("U1").reshape(len(rows), width)

    def _rows(self, lines: list[tuple[int, str]], width: int) -> tuple[list[int], list[str]]:
        numbers: list[int] = []
        rows: list[str] = []
        for number, line in lines:
            place, row = f"{self.source}:{number}", line[self.indent :]
            if "\t" in row or line[: self.indent].strip():
                raise InputError(f"{place}: ragged maze: a tab or the indent shifts this line")
            if len(rows) % 2 and row[0] in POSTS and number > numbers[-1] + 1:
                numbers.append(number - 1)  # a row that is open from end to end is a blank line
                rows.append(" " * width)
            if len(row) > width or (len(rows) % 2 == 0 and len(row) < width):
                raise InputError(f"{place}: ragged maze: {len(row)} characters wide, not {width}")
            numbers.append(number)
            rows.append(row.ljust(width))
        if len(rows) < 3 or len(rows) % 2 == 0:
            raise InputError(f"{self.source}:{numbers[-1]}: the maze ends without its bottom wall")
        return numbers, rows

    def walls(self) -> tuple[np.ndarray, np.ndarray]:
        """The signs of the level (rows + 1, columns) and upright (rows, columns + 1) walls."""
        pitch, signs = self.pitch, self.signs
        allowed = np.ones(signs.shape, bool)
        allowed[::2] = np.isin(signs[::2], ("-", GAP, OPEN_DOOR, SHUT_DOOR))
        allowed[::2, ::pitch] = np.isin(signs[::2, ::pitch], list(POSTS))
        allowed[1::2, ::pitch] = np.isin(signs[1::2, ::pitch], (WALL, GAP, OPEN_DOOR, SHUT_DOOR))
        for row, column in np.argwhere(~allowed)[:1]:
            wanted = "a wall" if row % 2 or column % pitch else "a post"
            raise self.error(row, column, f"expected {wanted}, found {str(signs[row, column])!r}")
        spans = self.insides(0)
        for row, column in np.argwhere((spans != spans[..., :1]).any(axis=-1))[:1]:
            raise self.error(2 * row, column * pitch + 1, "this wall is only partly drawn")
        level, upright = np.where(spans[..., 0] == "-", WALL, spans[..., 0]), signs[1::2, ::pitch]
        unpaired = "a gap in the outer wall needs one opposite it"
        for row in np.flatnonzero(upright[:, 0] != upright[:, -1])[:1]:
            raise self.error(2 * row + 1, signs.shape[1] - 1, f"ragged maze, or {unpaired}")
        for column in np.flatnonzero(level[0] != level[-1])[:1]:
            raise self.error(-1, column * pitch + 1, f"top and bottom walls differ: {unpaired}")
        return level, upright

    def insides(self, first_row: int) -> np.ndarray:
        """What lies between the posts' columns, in every other row."""
        rows = self.signs[first_row::2, :-1]
        return rows.reshape(len(rows), -1, self.pitch)[..., 1:]

    def error(self, row: int, column: int, cause: str) -> InputError:
        return InputError(f"{self.source}:{self.numbers[row]}:{self.indent + column + 1}: {cause}")


def _with_marks(grid: Grid, picture: _Picture) -> Grid:
    def error(cell: Cell, cause: str) -> InputError:
        return picture.error(2 * cell[0] + 1, cell[1] * picture.pitch + 1, cause)

    start = None
    labels: dict[Cell, str] = {}
    entrances: dict[Side, str] = {}
    exits: dict[str, Cell] = {}
    insides = picture.insides(1)
    for row, column in np.argwhere((insides != GAP).any(axis=-1)).tolist():
        cell = (row, column)
        for mark in _MARK.finditer("".join(insides[cell])):
            sign, arrow, number = mark[0], mark[1], mark[2]
            if arrow:
                entrances[Side(row, column, ARROWS.index(arrow.lower()))] = number
            elif number in exits or (sign == "S" and start is not None):
                raise error(cell, f"a second cell is marked {sign}")
            elif number:
                exits[number] = cell
            elif sign == "S":
                start = cell
            elif sign.isalpha():
                labels[cell] = labels.get(cell, "") + sign
            else:
                raise error(cell, f"{sign!r} cannot stand inside a cell; is the line shifted?")
    for (row, column, _), number in entrances.items():
        if number not in exits:
            raise error((row, column), f"the warp has no exit: no cell is marked {number}")
    warps = {side: exits[number] for side, number in entrances.items()}
    if start is None and grid.is_open[-1, 0].any():
        start = (grid.shape[0] - 1, 0)  # where a micromouse starts
    return replace(grid, start=start, labels=labels, warps=warps)
