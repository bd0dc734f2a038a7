"""Every format of world file: worked examples, other ways to save them, and fuzzing."""

import json
import random

import numpy as np
import pytest
from PIL import Image

from selfreg_ros.errors import InputError
from selfreg_ros.worlds import load_grid, load_world, to_drawing
from selfreg_ros.worlds.text import read_bytes

MAP_YAML = """\
image: map.png
resolution: 0.3
origin: [0.0, 0.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""
SYMBOLS = [13, 3, 14]
SUCCESSORS = [[0, 1, 0, 0, 0], [1, 1, 2, 0, 1], [1, 2, 2, 2, 2]]
SAMPLES = {  # one world in each format: three cells around a corner
    "drawing": "+---+---+\n| S     |\n+---+   +\n|   |   |\n+---+---+\n",
    "moving_ai": "type octile\nheight 2\nwidth 2\nmap\n.G\nT.\n",
    "tables": json.dumps({"symbols": SYMBOLS, "successors": SUCCESSORS}, indent=1),
    "map_server": MAP_YAML,
}
NUMERIC = "0 0 0 1 1 1\n0 1 1 0 0 1\n1 0 1 1 1 1\n1 1 1 1 1 0\n"
HABITS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "trailing": lambda text: text.replace("\n", " \t\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "no last newline": str.rstrip,
}


@pytest.fixture
def load(tmp_path):
    Image.fromarray(np.uint8([[254, 254], [0, 254]])).save(tmp_path / "map.png")

    def load(content, **options):
        path = tmp_path / "world.map"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_world(path, **options)

    return load


@pytest.mark.parametrize("habit", HABITS.values(), ids=HABITS)
def test_all_formats_give_the_same_world(load, habit):
    for text in SAMPLES.values():
        world = load(habit(text))
        assert (world.symbols.tolist(), world.successors.tolist()) == (SYMBOLS, SUCCESSORS)
    world = load(habit(NUMERIC))
    assert (world.symbols.tolist(), world.start) == ([9, 7, 14], 2)


def test_the_three_micromouse_forms_agree(load):
    grid = load_grid("maze-16x16")
    walls = {(x, y): (~grid.is_open[15 - y, x]).astype(int) for x in range(16) for y in range(16)}
    forms = [
        to_drawing(grid).replace("+", "o"),
        "\n".join(" ".join(map(str, [*cell, *sides])) for cell, sides in walls.items()),
        bytes(int(sides @ [1, 2, 4, 8]) for sides in walls.values()),
    ]
    for world in map(load, forms):
        assert np.array_equal(world.grid.is_open, grid.is_open)
        assert world.cells[world.start].tolist() == [15, 0]


def test_a_map_in_pieces_keeps_the_largest(load):
    world = load("height 1\nwidth 6\nmap\n.@...W")
    assert world.cells.tolist() == [[0, 2], [0, 3], [0, 4]]
    assert world.note == "using the largest part: 3 of 4 cells, 1 left out"
    assert load("height 1\nwidth 6\nmap\n.@...W", robot=True).successors.shape == (12, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a shopping list", "not a drawn or micromouse maze"),
        (b"+--+\n|\xe9 |\n+--+", ":2: not UTF-8"),
        (b"P5 2 2 255 \xfe\xfe\xfe\xfe", "give the map's YAML"),
        (SAMPLES["moving_ai"].replace("T.", "T"), ":6: ragged map"),
        (SAMPLES["moving_ai"].replace("width", "widht"), "did you mean 'width'"),
        (SAMPLES["moving_ai"].replace(" 2", " 99999"), "over the limit"),
        (NUMERIC.replace("1 0 1 1 1 1\n", ""), "no line for cell 1 0"),
        (NUMERIC.replace("0 0 0 1 1 1", "0 0 1 1 1 1"), "north wall of cell 0 0 disagrees"),
        (MAP_YAML.replace("map.png", "gone.pgm"), "gone.pgm cannot be read: No such file"),
        (MAP_YAML.replace("negate", "negat"), "did you mean 'negate'"),
        (MAP_YAML + "mdoe: raw", "did you mean 'mode'"),
        (MAP_YAML.replace("0.3", "0,3"), "resolution must be a number"),
        (MAP_YAML.replace("0.3", "0.01"), "no cell of 0.3 m is wholly free"),
        ('{"symbols": [1], "successors": [[1]]}', "from 0 to 0"),
        ('{"symbols": [1, 2], "successors": [[1], [0, 1]]}', "rows of equal length"),
    ],
)
def test_bad_files_get_one_line(load, text, message):
    with pytest.raises(InputError, match=message) as error:
        load(text)
    assert "world.map" in str(error.value) and "\n" not in str(error.value)


def test_an_oversized_file_is_refused(tmp_path):
    (tmp_path / "big").write_bytes(bytes(2**20 + 1))
    with pytest.raises(InputError, match="larger than the limit of 1 MB"):
        read_bytes(tmp_path / "big", 2**20)


@pytest.mark.parametrize("text", [*SAMPLES.values(), NUMERIC], ids=[*SAMPLES, "numeric"])
def test_fuzzed_files_load_or_are_refused(load, text):
    rng, loaded = random.Random(0), 0
    pieces = [*' \n\t\0+-|:=>v#S1290.@[]{},"é²*&!', "", "", "1e999", "null", "9" * 30]
    for _ in range(400):
        parts = list(text)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(parts))
            parts[at : at + rng.randint(0, 2)] = [rng.choice(pieces)]
        try:
            world = load("".join(parts))
        except InputError as error:
            assert "world.map" in str(error)
        else:
            loaded += 1
            assert 0 <= world.successors.min() <= world.successors.max() < world.n_states
    assert 0 < loaded < 400
