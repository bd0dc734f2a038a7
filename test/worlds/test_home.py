import numpy as np
import pytest

from selfreg_ros.errors import InputError
from selfreg_ros.worlds.drawing import to_drawing
from selfreg_ros.worlds.home import LOOKS, MOTIONS, Home, place_features
from selfreg_ros.worlds.home_plan import DRINK, FOOD, load_home
from selfreg_ros.worlds.percept import Percept

FLAT = """
+---+---+---+
| Sk  D : h |
+---+---+   +
| F   n :   |
+---+---+---+
k = Kitchen
h = hall
n = dining room
F = food
D = drink
"""


def drawn(tmp_path, text=FLAT):
    (tmp_path / "flat.txt").write_text(text)
    return load_home(tmp_path / "flat.txt")


def test_letters_spread_as_far_as_walls_and_doors(tmp_path):
    plan = drawn(tmp_path, FLAT.replace("| Sk", "| SK").replace("\n", "\r\n"))
    names = [plan.room_names[room] for room in plan.rooms]
    assert names == ["kitchen", "kitchen", "hall", "dining room", "dining room", "hall"]
    assert plan.things.tolist() == [0, DRINK, 0, FOOD, 0, 0]


def test_rewards_for_walls_and_for_the_right_meal_only(tmp_path):
    home = Home(drawn(tmp_path), noise=0)
    home.need = FOOD
    walk = "north east eat drink east south west west eat eat"
    percepts = [home.step(MOTIONS.index(motion)) for motion in walk.split()]
    assert [p.reward for p in percepts] == [-1, 0, 0, 0, 0, 0, 0, 0, 10, 0]
    assert [k for k, p in enumerate(percepts) if p.swallowed] == [3, 8, 9]
    assert LOOKS[percepts[1].look] in ("water", "tea", "milk")
    assert percepts[-1].need == 0


def test_a_tenth_of_the_looks_are_wrong():
    home = Home(load_home("home"))
    assert np.mean([home.sense().look != 0 for _ in range(5000)]) == pytest.approx(0.1, abs=0.015)


def test_only_walls_muffle_reference_points(tmp_path):
    row = "+---+---+---+\n| kF     kD|\n+---+---+---+\nk = kitchen\nF = food\nD = drink"
    open_plan, walled = drawn(tmp_path, row.replace("kF ", "kF  ")), load_home("home")
    for plan, same in (open_plan, True), (walled, False):
        features = [place_features(plan, share, np.random.default_rng(0)) for share in (0.1, 1)]
        assert (features[0] == features[1]) == same


@pytest.mark.parametrize("size", ["7x7", "12x8", "9x30"])
def test_generated_homes_can_be_drawn_and_read_back(size, tmp_path):
    for seed in range(5):
        plan = load_home(f"home-{size}", seed)
        again = drawn(tmp_path, to_drawing(plan.grid))
        assert np.array_equal(again.rooms, plan.rooms)
        assert np.array_equal(again.things, plan.things)
        assert plan.room_names[plan.rooms[plan.things == FOOD].item()] == "dining"


def test_food_moves_within_its_room():
    home = Home(load_home("home"))
    before = home.things == FOOD
    home.move_food()
    after = home.things == FOOD
    assert not (before & after).any()
    assert home.plan.rooms[before] == home.plan.rooms[after]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("h = hall", "", "'h' needs a line"),
        (": h |", ":   |", "row 1, column 3 has no letter"),
        ("  D :", "    :", "needs a room, food and drink"),
        ("n :", "n |", "cannot be reached"),
        (" h |", " hk|", "one room"),
    ],
)
def test_bad_drawings_are_refused(old, new, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        drawn(tmp_path, FLAT.replace(old, new))


@pytest.mark.parametrize("spec", ["home-3x9", "home-999999x999999", "maze-4x4"])
def test_bad_sizes_and_other_worlds_are_refused(spec):
    with pytest.raises(InputError, match="a home needs"):
        load_home(spec)


def test_percepts_survive_packing_and_bad_ones_are_refused():
    percept = Percept(7, (0, 3), 2, 1, -1, True, "台所 go")
    assert Percept.unpack(percept.pack()) == percept
    head = [1, 0, 0, 0, 0]
    for data in [1], [*head, 2, 1], [*head, 1, 0], [*head, 1, 1, 999], [1, 0, 99, 0, 0, 1, 1]:
        with pytest.raises(InputError):
            Percept.unpack(data)
