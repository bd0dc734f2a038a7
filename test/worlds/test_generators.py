import numpy as np
import pytest

from selfreg_ros.errors import InputError
from selfreg_ros.worlds import distances_from, load_world
from selfreg_ros.worlds.generators import FAMILIES


@pytest.mark.parametrize("family", FAMILIES)
def test_seeded_and_without_traps_at_any_size(family):
    for seed, size in enumerate(["1x1", "1x4", "5x1", "2x2", "7x6"]):
        world, twin = (load_world(f"{family}-{size}", seed) for _ in range(2))
        assert np.array_equal(world.successors, twin.successors) and world.start == twin.start
        assert all(distances_from(world, s).max() < np.inf for s in range(world.n_states))
    first, second = (load_world(f"{family}-12x12", seed) for seed in range(2))
    assert not np.array_equal(first.symbols, second.symbols)


@pytest.mark.parametrize(("family", "jumps"), [("maze", 0), ("torus", 6), ("warp", 2)])
def test_moves_that_do_not_end_next_door(family, jumps):
    world = load_world(f"{family}-20x30")
    lengths = np.abs(world.cells[world.successors] - world.cells[:, None]).sum(axis=-1)
    assert world.successors.shape == (600, 5)
    assert (lengths > 1).sum() == jumps


def test_a_disguise_lasts_through_a_door():
    world = load_world("robot-4x4", doors=1)
    first, second = world.disguised(3).with_door_toggled(0), world.with_door_toggled(0).disguised(3)
    assert np.array_equal(first.symbols, second.symbols)
    assert np.array_equal(first.successors, second.successors)
    assert (first.symbols != world.disguised(3).symbols).sum() == 8


@pytest.mark.parametrize(
    ("spec", "options", "message"),
    [
        ("mase-4x5", {}, "did you mean 'maze-4x5'"),
        ("maze-0x5", {}, "at least one row"),
        ("maze-99999x99999", {}, "over the limit"),
        ("machine-9x2", {"robot": True}, "only a world with walls"),
        ("maze-2x2", {"doors": 5}, "5 doors do not fit"),
    ],
)
def test_bad_names(spec, options, message):
    with pytest.raises(InputError, match=message):
        load_world(spec, **options)
