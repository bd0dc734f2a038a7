from dataclasses import replace

import numpy as np
import pytest

from selfreg_ros.errors import InputError
from selfreg_ros.worlds import (
    Side,
    load_world,
    overhead_view,
    parse_drawing,
    robot_view,
    shipped_worlds,
    to_drawing,
)

DRAWING = """\
# every mark
+---+---+   +
| S   k : kf|
+   +===+   +
| >1|   | 1 |
+---+---+   +
k = kitchen
"""


def test_worked_example():
    grid = parse_drawing(DRAWING)
    assert grid.labels == {(0, 1): "k", (0, 2): "kf"}
    assert grid.legend == {"k": "kitchen"}
    assert grid.doors == (Side(0, 1, 1), Side(0, 1, 2))
    world = overhead_view(grid)
    assert world.start == 0
    assert world.symbols.tolist() == [9, 5, 2, 14, 15, 10]
    assert world.successors.tolist() == [
        [0, 1, 3, 0, 0],
        [1, 2, 1, 0, 1],
        [5, 2, 5, 1, 2],
        [0, 5, 3, 3, 3],
        [4, 4, 4, 4, 4],
        [2, 5, 2, 5, 5],
    ]
    assert world.positions[[0, 5]].tolist() == [[0, 1], [2, 0]]
    opened = world.with_door_toggled(1)
    assert (opened.successors[1, 2], opened.successors[4, 0], opened.symbols[4]) == (4, 1, 14)


def test_robot_view_and_walls_of_a_corridor():
    grid = parse_drawing("+--+--+\n|     |\n+--+--+")
    world = robot_view(grid)
    assert world.symbols.tolist() == [13, 14, 7, 11, 7, 11, 13, 14]
    assert world.successors[:4].tolist() == [[0, 3, 1], [5, 0, 2], [2, 1, 3], [3, 2, 0]]
    middles = sorted(grid.wall_segments().mean(axis=1).tolist())
    assert middles == [[-0.5, 0], [0, -0.5], [0, 0.5], [1, -0.5], [1, 0.5], [1.5, 0]]


@pytest.mark.parametrize("name", ["maze-3x4", "torus-1x1", "torus-4x1", "torus-3x2", "warp-2x3"])
def test_a_drawing_reads_back(name):
    for seed in range(30):
        grid = replace(load_world(name, seed).grid, start=(0, 0), labels={(0, 0): "v"})
        again = parse_drawing(to_drawing(grid))
        assert np.array_equal(again.is_open, grid.is_open)
        assert (again.warps, again.labels, again.start) == (grid.warps, grid.labels, grid.start)


def test_doors_read_back():
    assert parse_drawing(to_drawing(parse_drawing(DRAWING))).doors == parse_drawing(DRAWING).doors


def test_without_a_mark_it_starts_where_a_micromouse_does():
    world = overhead_view(
        parse_drawing("o---o---o---o---o---o\n|       |           |\n" + "o---" * 5 + "o")
    )
    assert (world.n_states, world.note[-24:]) == (2, "2 of 5 cells, 3 left out")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("kf|", "kf", ":3:13: ragged maze"),
        ("kf|", "kf  |", ":3: ragged maze"),
        ("+   +===+   +", "+   +===+", ":4: ragged maze"),
        ("===", "-- ", ":4:6: this wall is only partly drawn"),
        ("| 1 |", "|   |", ":5:2: the warp has no exit"),
        (" k :", " S :", "a second cell is marked S"),
        (" k :", "| k:", "cannot stand inside a cell"),
        ("+   +\nk", "+---+\nk", ":6:10: top and bottom walls differ"),
        ("+---+---+   +\nk", "k", "without its bottom wall"),
    ],
)
def test_mistakes_are_named(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_drawing(DRAWING.replace(old, new))


def test_shipped_worlds_load_whole():
    assert {"paper-small", "paper-large", "paper-torus", "paper-warp"} <= set(shipped_worlds())
    assert load_world("paper-large").n_states == 600
    assert [load_world(name).note for name in shipped_worlds()] == [""] * len(shipped_worlds())
