"""The pilot on a robot in IR-SIM, judged by where that robot really is."""

import math
from dataclasses import replace

import numpy as np
import pytest

from selfreg_ros.errors import InputError
from selfreg_ros.robot.config import (
    FAR,
    FORWARD,
    LEFT,
    RIGHT,
    BodyConfig,
    MotionConfig,
    Robot,
    SimulationConfig,
)
from selfreg_ros.robot.drive import MotionError
from selfreg_ros.robot.geometry import QUARTER, Pose, wrap
from selfreg_ros.robot.pilot import Pilot
from selfreg_ros.robot.presets import load_robot
from selfreg_ros.robot.rig import Rig
from selfreg_ros.robot.scenes import make_scene, post
from selfreg_ros.robot.simulator import SimulatedRobot
from selfreg_ros.robot.watchdog import STILL
from selfreg_ros.worlds import Simulator

pytestmark = pytest.mark.usefixtures("needs_irsim")

# The robot starts at (0, 0), facing up.
HALL = """
+---+---+---+
|           |
+   +---+   +
|   |       |
+   +   +   +
|   |   |   |
+   +---+   +
| S |       |
+---+---+---+
"""
WALL_AHEAD = 1


@pytest.fixture
def needs_irsim():
    pytest.importorskip("irsim")


def rig_in(world, settings=None, **simulation):
    settings, config = settings or Robot(), SimulationConfig(world, **simulation)
    scene = make_scene(config, settings.body)
    return Rig(SimulatedRobot(scene, settings.body, config), settings), scene


@pytest.fixture
def hall(tmp_path):
    path = tmp_path / "hall.txt"
    path.write_text(HALL)
    return str(path)


@pytest.fixture
def rig(hall):
    rig, _ = rig_in(hall)
    rig.start()
    yield rig
    assert rig.robot.collisions == 0


def ticks(rig, count):
    for _ in range(count):
        rig.tick()


def set_off(rig, count=12):
    rig.act(FORWARD)
    ticks(rig, count)
    assert rig.robot.velocity[0] > 0


def assert_at(rig, x, y, yaw=QUARTER):
    assert rig.robot.true_pose.distance(Pose(x, y)) < 0.09
    assert abs(wrap(rig.robot.true_pose.yaw - yaw)) < math.radians(8)


@pytest.mark.parametrize("name", [None, "turtlebot3", "turtlebot4"])
def test_symbols_and_places_follow_the_true_maze_despite_drift(name):
    settings = load_robot(name) if name else Robot()
    rig, scene = rig_in("maze-3x3", settings, seed=3, drift=0.05)
    truth, state, symbol = scene.truth, scene.truth.start, rig.start()
    for step, action in enumerate(np.random.default_rng(0).choice([0, 0, 0, 1, 2], 30)):
        assert rig.observation[1:] == [step, truth.symbols[state]]
        symbol, state = rig.step(action), truth.successors[state, action]
        x, y = truth.positions[state] * settings.body.cell_size
        assert_at(rig, x, y, QUARTER * (1 - truth.headings[state]))
    assert symbol == truth.symbols[state]
    assert rig.robot.collisions == 0


@pytest.mark.parametrize("seed", [6, 7])
def test_drift_round_corners_shuts_no_passage_of_a_maze(seed):
    settings = Robot(motion=MotionConfig(boundary=FAR))
    rig, scene = rig_in("maze-5x5", settings, seed=seed, drift=0.08)
    twin, visited = Simulator(scene.truth), set()
    rig.start()

    def step(action):
        assert rig.step(action) == twin.step(action)

    def advance(heading):
        while quarters := (heading - rig.pilot.spot.heading) % 4:
            step(LEFT if quarters < 3 else RIGHT)
        step(FORWARD)

    def tour():
        here, limits = rig.pilot.spot, rig.pilot.arrival.limits
        visited.add(here.cell)
        for side, limit in enumerate(limits):
            way = here.turned(side)
            if limit > settings.body.cell_size and way.ahead().cell not in visited:
                advance(way.heading)
                tour()
                advance(way.turned(2).heading)

    tour()
    assert (len(visited), rig.robot.collisions) == (25, 0)


def test_furniture_is_never_touched_and_a_wall_ahead_means_no_effect():
    rig, _ = rig_in("room", seed=4)
    symbol = rig.start()
    for action in np.random.default_rng(1).choice([0, 0, 0, 1], 40):
        before, blocked = rig.robot.true_pose, symbol & WALL_AHEAD
        symbol = rig.step(action)
        assert (before.distance(rig.robot.true_pose) > 0.4) == (action == FORWARD and not blocked)
    assert rig.robot.collisions == 0


def test_nothing_moves_before_the_start(hall):
    rig, scene = rig_in(hall)
    assert rig.pilot.start() == "nothing from scan, odom"
    rig.pilot.on_action(0, 0, FORWARD)
    ticks(rig, 30)
    assert (rig.robot.true_pose, rig.observation) == (pytest.approx(scene.start), None)


def test_repeated_old_and_foreign_actions_do_nothing(rig):
    episode = rig.observation[0]
    set_off(rig)
    rig.pilot.on_action(episode, 0, LEFT)
    rig.next_symbol()
    for stamp in [(episode, 0), (episode, 2), (episode + 1, 1)]:
        rig.pilot.on_action(*stamp, FORWARD)
    with pytest.raises(ValueError, match="n_actions=3"):
        rig.pilot.on_action(episode, 1, 3)
    ticks(rig, 60)
    assert rig.observation[:2] == [episode, 1]
    assert_at(rig, 0, 0.6)


@pytest.mark.parametrize("action", [FORWARD, RIGHT])
@pytest.mark.parametrize("moment", [4, 12])
def test_a_paused_motion_is_finished_once(rig, action, moment):
    episode = rig.observation[0]
    rig.act(action)
    ticks(rig, moment)
    rig.pilot.pause()
    assert rig.pilot.command() == STILL
    ticks(rig, 20)
    rig.start()
    assert rig.observation[:2] == [episode, 1]
    assert_at(rig, *((0, 0.6) if action == FORWARD else (0, 0, 0)))


def test_an_obstacle_that_appears_sends_it_back_and_is_a_wall_until_it_goes(rig):
    set_off(rig, 20)
    leg = rig.robot.add_obstacle(post(Pose(0.05, rig.robot.true_pose.y + 0.27), 0.012))
    assert rig.next_symbol() & WALL_AHEAD
    assert_at(rig, 0, 0)
    rig.robot.remove_obstacle(leg)
    assert not rig.step(FORWARD) & WALL_AHEAD
    rig.step(FORWARD)
    assert_at(rig, 0, 0.6)


def test_a_passer_by_only_delays_it(rig):
    set_off(rig)
    person = rig.robot.add_obstacle(post(Pose(0, 0.6), 0.1))
    ticks(rig, 10)
    assert rig.robot.velocity == STILL
    rig.robot.remove_obstacle(person)
    rig.next_symbol()
    assert_at(rig, 0, 0.6)


def test_the_boundary_is_a_wall_and_outlives_the_motion_node(hall):
    settings = Robot(motion=MotionConfig(boundary=1.0))
    rig, _ = rig_in(hall, settings)
    assert not rig.start() & WALL_AHEAD
    assert rig.step(FORWARD) & WALL_AHEAD
    episode, kept = rig.observation[0], rig.pilot.cells.pack(rig.pilot.spot)

    rig.pilot = Pilot(settings.body, settings.motion, lambda: rig.robot.time)
    rig.pilot.restore(kept)
    assert rig.start() & WALL_AHEAD
    assert rig.observation[0] != episode
    rig.step(FORWARD)
    assert_at(rig, 0, 0.6)

    rig.pilot.start(here=True)
    assert not rig.next_symbol() & WALL_AHEAD


@pytest.mark.parametrize("restart", [False, True])
def test_a_stop_is_latched_and_the_way_to_it_becomes_a_wall(rig, restart):
    set_off(rig, 30)
    rig.pilot.on_stop(True)
    assert rig.pilot.command() == STILL
    assert rig.pilot.start() == "the stop input is on"
    rig.pilot.on_stop(False)
    ticks(rig, 10)
    assert rig.robot.velocity == STILL
    if restart:
        kept = rig.pilot.cells.pack(rig.pilot.spot)
        rig.pilot = Pilot(BodyConfig(), MotionConfig(), lambda: rig.robot.time)
        rig.pilot.restore(kept)
    assert rig.start() & WALL_AHEAD
    assert_at(rig, 0, 0)
    rig.pilot.forget_hazards()
    assert not rig.step(FORWARD) & WALL_AHEAD


@pytest.mark.parametrize("full", [1.0, 100.0])
def test_a_low_battery_pauses_it(rig, full):
    set_off(rig)
    for percentage in (math.nan, 0.5 * full):
        rig.pilot.guards.set_battery(percentage, math.nan)
        assert rig.pilot.command() != STILL
    rig.pilot.guards.set_battery(0.009 * full, 12.0)
    assert (rig.pilot.command(), rig.pilot.start()) == (STILL, "the battery is low")
    rig.pilot.guards.set_battery(0.9 * full, 12.0)
    ticks(rig, 5)
    assert rig.robot.velocity == STILL


SPOILERS = {
    "no scan": ("on_scan", lambda feed, scan: None),
    "repeated scan": ("on_scan", lambda feed, scan: feed(replace(scan, stamp=0.0))),
    "late scan": ("on_scan", lambda feed, scan: feed(replace(scan, stamp=scan.stamp - 2))),
    "covered laser": ("on_scan", lambda feed, scan: feed(replace(scan, ranges=np.zeros(360)))),
    "no odometry": ("on_odom", lambda feed, stamp, pose: None),
    "NaN odometry": ("on_odom", lambda feed, stamp, pose: feed(stamp, Pose(math.nan))),
}


@pytest.mark.parametrize("fault", SPOILERS)
def test_it_stands_while_an_input_is_bad_and_then_goes_on(rig, fault, monkeypatch):
    name, spoil = SPOILERS[fault]
    feed = getattr(rig.pilot, name)
    set_off(rig)
    with monkeypatch.context() as patch:
        patch.setattr(rig.pilot, name, lambda *inputs: spoil(feed, *inputs))
        ticks(rig, 6)
        assert rig.robot.velocity == STILL
        ticks(rig, 100)
    rig.next_symbol()
    assert_at(rig, 0, 0.6)


@pytest.mark.parametrize("action", [FORWARD, LEFT])
@pytest.mark.parametrize("fault", ["frozen", "backwards", "reset"])
def test_false_odometry_cannot_make_it_run_away(rig, fault, action, monkeypatch):
    feed, first = rig.pilot.on_odom, rig.robot.odom

    def lie(stamp, pose):
        told = {"frozen": Pose(), "backwards": first.to(pose).inverse(), "reset": Pose(5.0)}
        feed(stamp, first.then(told[fault]))

    monkeypatch.setattr(rig.pilot, "on_odom", lie)
    with pytest.raises(MotionError, match=r"no progress|jumped|wrong way"):
        rig.step(action)
    assert rig.robot.velocity == STILL
    assert rig.robot.true_pose.distance(Pose()) < 0.45


def test_a_motion_that_crawls_times_out(rig):
    rig.act(FORWARD)
    for _ in range(200):
        rig.tick()
        rig.robot.velocity = (rig.robot.velocity[0] / 10, rig.robot.velocity[1])
    assert (rig.pilot.guards.paused, rig.pilot.command()) == ("the drive timed out", STILL)


def test_a_reset_of_the_odometry_does_not_move_the_cells(rig):
    episode = rig.observation[0]
    rig.step(FORWARD)
    rig.robot.odom = Pose(-3.0, 2.0, 1.0)
    ticks(rig, 3)
    rig.act(FORWARD)
    rig.start()
    assert rig.observation[:2] == [episode, 2]
    assert_at(rig, 0, 1.2)


@pytest.mark.parametrize("paused", [False, True])
def test_after_being_carried_it_squares_up_and_begins_an_episode(rig, paused):
    episode = rig.observation[0]
    if paused:
        rig.pilot.pause()
    rig.robot.carry(Pose(0.68, 1.73, math.radians(20)))
    ticks(rig, 15)
    if not paused:
        with pytest.raises(MotionError, match="carried"):
            rig.step(FORWARD)
    assert rig.start() == 0b1010
    assert rig.observation[0] != episode and rig.observation[1] == 0
    assert_at(rig, 0.6, 1.8, 0)


def test_after_teleoperation_it_begins_an_episode_within_the_same_boundary(hall):
    rig, _ = rig_in(hall, Robot(motion=MotionConfig(boundary=1.0)))
    rig.start()

    def push(speed, count):
        for _ in range(count):
            rig.robot.velocity = (speed, 0.0)
            rig.tick()
        ticks(rig, 5)

    push(0.2, 60)
    with pytest.raises(MotionError, match="moved off"):
        rig.step(LEFT)
    with pytest.raises(MotionError, match="outside the boundary"):
        rig.start()
    push(-0.2, 25)
    assert rig.start() & WALL_AHEAD
    assert rig.observation[1] == 0
    assert_at(rig, 0, 0.6)


@pytest.mark.parametrize("true_yaw", [-90.0, 90.0, 180.0])
def test_a_wrong_mount_is_caught_before_the_robot_meets_a_wall(hall, true_yaw):
    config, body = SimulationConfig(hall), BodyConfig(laser_yaw_deg=true_yaw)
    scene = make_scene(config, body)
    facing_a_wall = replace(scene, start=Pose(yaw=QUARTER - math.radians(true_yaw)))
    rig = Rig(SimulatedRobot(facing_a_wall, body, config), Robot())
    assert not rig.start() & WALL_AHEAD
    with pytest.raises(MotionError, match="laser_yaw_deg"):
        rig.step(FORWARD)
    ticks(rig, 10)
    assert rig.robot.collisions == 0


def test_cells_too_small_for_the_robot_are_refused():
    with pytest.raises(InputError, match="cell_size"):
        Pilot(BodyConfig(cell_size=0.3), MotionConfig())
