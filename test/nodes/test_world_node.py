import numpy as np
import pytest

from selfreg_ros.worlds import Disturbances, load_world, open_simulator


def drive(ros, actions):
    seen = ros.listen("observation")
    for step, action in enumerate(actions):
        ros.wait_until(lambda step=step: len(seen) > step, f"observation {step}")
        ros.publish("action", [*seen[-1][:2], action])
    ros.wait_until(lambda: len(seen) > len(actions))
    return seen


def test_it_shows_what_the_disturbed_simulator_shows(ros):
    trouble = {"noise": 0.2, "slip": 0.2, "kidnap_every": 9, "door_every": 7}
    ros.start("world", world="maze-4x5", seed=3, doors=2, **trouble)
    simulator = open_simulator("maze-4x5", 3, doors=2, disturbances=Disturbances(**trouble))
    actions = np.random.default_rng(0).integers(5, size=60).tolist()
    expected = [simulator.symbol, *map(simulator.step, actions)]
    seen = drive(ros, actions)
    assert [message[1:] for message in seen] == [list(pair) for pair in enumerate(expected)]


def test_true_position_and_walls_go_to_displays(ros):
    from geometry_msgs.msg import PointStamped
    from visualization_msgs.msg import MarkerArray

    ros.start("world", world="maze-2x3")
    positions = ros.listen("true_position", PointStamped)
    walls = ros.listen("world_markers", MarkerArray)
    ros.wait_until(lambda: positions and walls)
    world = load_world("maze-2x3")
    assert [positions[0].point.x, positions[0].point.y] == world.positions[world.start].tolist()
    assert len(walls[0].markers[0].points) == 2 * len(world.grid.wall_segments())


def test_the_end_of_a_gymnasium_episode_starts_a_new_one(ros):
    pytest.importorskip("gymnasium")
    ros.start("world", world="gym:FrozenLake-v1")
    seen = drive(ros, [1, 2] * 30)
    starts = [message for message in seen if message[1] == 0]
    assert len(starts) == len({message[0] for message in seen}) > 1


def test_an_unknown_world_gets_one_line(ros):
    world = ros.start("world", world="mase-3x3")
    assert world.wait() == 2
    (line,) = world.output.splitlines()
    assert "maze-3x3" in line
