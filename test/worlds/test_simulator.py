import numpy as np
import pytest

from selfreg_ros.errors import InputError
from selfreg_ros.worlds import Disturbances, Simulator, World, load_world

RING = World(np.arange(100), np.roll(np.arange(100), -1)[:, None])


def walk(simulator, steps):
    """(steps, 2) symbols and states."""
    return np.array([(simulator.step(0), simulator.state) for _ in range(steps)])


def test_noise_and_slip_have_their_rates():
    trouble = Disturbances(noise=0.2, slip=0.1)
    symbols, states = walk(Simulator(RING, 1, trouble), 10_000).T
    assert (symbols != states).mean() == pytest.approx(0.2 * 0.99, abs=0.015)
    assert (np.diff(states) == 0).mean() == pytest.approx(0.1, abs=0.01)
    assert np.array_equal(walk(Simulator(RING, 1, trouble), 100)[:, 0], symbols[:100])


def test_kidnappings_come_on_time():
    states = walk(Simulator(RING, 0, Disturbances(kidnap_every=10)), 35)[:, 1]
    assert (np.flatnonzero(np.diff(states) % 100 != 1) + 2).tolist() == [10, 20, 30]


def test_nobody_is_kidnapped_through_a_shut_door():
    simulator = Simulator(load_world("doors"))
    for _ in range(300):
        simulator.kidnap()
    assert set(simulator.world.cells[simulator.visited, 1]) == {0, 1, 2, 3, 4}


def test_doors_open_and_shut():
    simulator = Simulator(load_world("maze-4x4", doors=1), 0, Disturbances(door_every=2))
    shut, changed = simulator.world.symbols, []
    for _ in range(5):
        simulator.step(4)
        changed.append((simulator.world.symbols != shut).sum())
    assert changed == [0, 2, 2, 0, 0]


def test_bad_values():
    with pytest.raises(InputError, match="noise must be from 0 to 1"):
        Disturbances(noise=10)
    with pytest.raises(InputError, match="no doors"):
        Simulator(RING, 0, Disturbances(door_every=5))
    with pytest.raises(InputError, match="no action -1"):
        Simulator(RING).step(-1)
