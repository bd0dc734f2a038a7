import warnings

import pytest

from selfreg_ros.errors import InputError
from selfreg_ros.worlds import Disturbances, Simulator, load_world, open_simulator

gymnasium = pytest.importorskip("gymnasium")

from gymnasium.utils.env_checker import check_env  # noqa: E402

from selfreg_ros.worlds.gym import ENVIRONMENT_ID, GymSimulator  # noqa: E402


@pytest.mark.parametrize("world", ["maze-4x4", "machine-9x2"])
def test_our_simulator_passes_the_checker(world):
    env = gymnasium.make(ENVIRONMENT_ID, world=world, disturbances=Disturbances(0.2, 0.2))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped)


def test_there_and_back_changes_nothing():
    direct = Simulator(load_world("maze-4x4"))
    wrapped = GymSimulator(gymnasium.make(ENVIRONMENT_ID, world="maze-4x4"))
    actions = [0, 1, 1, 2, 3, 2, 2, 1, 4, 0, 3]
    assert list(map(wrapped.step, actions)) == list(map(direct.step, actions))


def test_ends_of_episodes():
    down, right, up = 1, 2, 3
    lake = GymSimulator(gymnasium.make("FrozenLake-v1", is_slippery=False, max_episode_steps=3))
    seen = [(lake.step(action), lake.episode) for action in (down, right, up, up)]
    assert seen == [(4, 0), (5, 0), (5, 0), (0, 1)]  # the hole holds it for a step
    seen = [(lake.step(action), lake.episode) for action in (right, right, right, down)]
    assert seen == [(1, 1), (2, 1), (3, 1), (0, 2)]  # a time limit does not


def test_arrays_become_the_same_symbols_in_every_run():
    pytest.importorskip("minigrid")
    first, second = (open_simulator("gym:MiniGrid-Empty-5x5-v0") for _ in range(2))
    left, right = ([run.step(turn) for _ in range(8)] for turn, run in enumerate((first, second)))
    assert len(set(left)) == 4 and left[:4] == left[4:]
    assert left[:3] == right[2::-1]


@pytest.mark.parametrize(
    ("name", "message"),
    [("CartPole-v1", "continuous"), ("Pendulum-v1", "not Discrete"), ("Nope-v0", "doesn't exist")],
)
def test_unusable_environments(name, message):
    with pytest.raises(InputError, match=message):
        open_simulator(f"gym:{name}")
