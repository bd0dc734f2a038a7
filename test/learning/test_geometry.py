import re

import numpy as np
import pytest
from machines import learn

from selfreg_ros import AgentConfig
from selfreg_ros.learning.geometry import Geometry
from selfreg_ros.worlds import load_world


def moves_of(*loops, n_actions):
    spelled = tuple(tuple((0, action) for action in loop) for loop in loops)
    return Geometry(1, (0,) * n_actions, spelled).displacements()[0]


def test_two_pairs_of_opposite_moves_make_a_plane():
    north, east, south, west = moves = moves_of((0, 2), (1, 3), n_actions=4)
    assert not (north + south).any() and not (east + west).any()
    assert moves.shape == (4, 2) and np.linalg.matrix_rank(moves) == 2


def test_triangles_make_six_moves_a_plane_too():
    moves = moves_of((0, 3), (1, 4), (2, 5), (0, 2, 4), n_actions=6)
    np.testing.assert_array_equal(moves[1], moves[0] + moves[2])
    assert moves.shape == (6, 2) and np.linalg.matrix_rank(moves) == 2


def test_a_robots_forward_move_depends_on_its_heading():
    # Forward, left, right; forward is undone by forward after two turns.
    robot = Geometry(4, (0, 1, 3), (((0, 0), (2, 0)),))
    moves = robot.displacements()
    assert not moves[:, 1:].any()
    np.testing.assert_array_equal(moves[:2, 0], -moves[2:, 0])
    assert np.linalg.matrix_rank(moves[:, 0]) == moves.shape[2] == 2
    assert robot.undoers.tolist() == [-1, 2, 1]


@pytest.mark.parametrize("seed", range(20))
def test_displacements_span_the_null_space_in_whole_numbers(seed):
    rng = np.random.default_rng(seed)
    loops = rng.integers(7, size=(rng.integers(1, 6), 3))
    equations = np.array([np.bincount(loop, minlength=7) for loop in loops])
    moves = moves_of(*loops.tolist(), n_actions=7)
    assert moves.dtype.kind == "i" and not (equations @ moves).any()
    assert np.linalg.matrix_rank(moves) == moves.shape[1] == 7 - np.linalg.matrix_rank(equations)


@pytest.fixture(scope="module")
def learned():
    world = load_world("maze-6x8", seed=2)
    return world, learn(world, 10_000)[0]


def test_laws_in_words_are_true_of_the_maze(learned):
    world, agent = learned
    text = "\n".join(agent.laws())
    undone = re.findall(r"action (\d) undoes action (\d); held (\d+) of (\d+) times", text)
    assert sorted(sorted(map(int, law[:2])) for law in undone) == [[0, 2], [1, 3]]
    assert all(int(tried) >= int(held) > 0.9 * int(tried) for *_, held, tried in undone)
    assert "action 4 does nothing anywhere" in text and "dimensions: 2" in text
    walls = re.findall(r"action (\d) does nothing at symbols ([\d, ]+);", text)
    assert len(walls) == 4
    for action, symbols in walls:
        stays = world.successors[:, int(action)] == np.arange(world.n_states)
        assert set(map(int, symbols.split(","))) == set(world.symbols[stays])


def test_the_layout_has_the_shape_of_the_maze(learned):
    _, agent = learned
    places, successors = agent.layout(), agent.graph().successors
    assert sorted(np.ptp(places, axis=0).round(6)) == [5, 7]
    lengths = np.linalg.norm(places[successors] - places[:, None], axis=2)
    np.testing.assert_allclose(lengths, successors != np.arange(48)[:, None], atol=1e-9)


def test_without_laws_there_are_no_words_and_no_layout():
    agent, _ = learn(load_world("maze-2x3"), 10_000, config=AgentConfig(use_laws=False))
    assert agent.laws() == [] and agent.layout() is None
