"""Scans of a dead end, worked out by geometry, as real drivers would send them."""

import math
from dataclasses import replace

import numpy as np
import pytest

from selfreg_ros.errors import InputError
from selfreg_ros.robot import squaring
from selfreg_ros.robot.config import BodyConfig, Robot, SensorConfig
from selfreg_ros.robot.dry_run import describe
from selfreg_ros.robot.geometry import Pose
from selfreg_ros.robot.scan import Scan, View
from selfreg_ros.robot.symbols import BLIND_RETRIES, Arrival, Sensor

AHEAD, RIGHT, BEHIND, LEFT = 1, 2, 4, 8
BODY = BodyConfig()
CORNER = (2.1, 0.3, 0.3, 1.5)  # walls ahead, left, behind and right


def box_scan(walls=CORNER, body=BODY, first=-math.pi, span=math.tau, beams=360, robot=(0, 0, 0)):
    laser = Pose(*robot).then(Pose(body.laser_x, body.laser_y, math.radians(body.laser_yaw_deg)))
    step = span / beams
    angles = laser.yaw + (first + step * np.arange(beams)) * (-1 if body.laser_upside_down else 1)
    gaps = np.array(walls) - [laser.x, laser.y, -laser.x, -laser.y]
    facing = np.cos(angles[:, None] - np.arange(4) * math.pi / 2)
    ranges = (gaps / np.maximum(facing, 1e-9)).min(axis=1)
    return Scan(1.0, ranges, first, first + span - step, step, 0.05, 8.0)


def spoilt(scan, degrees, value):
    ranges = scan.ranges.copy()
    ranges[(np.array(degrees) + 180) % 360] = value
    return replace(scan, ranges=ranges)


def symbol(scan, body=BODY, **config):
    sensor = Sensor(body, SensorConfig(**config))
    return sensor.symbol(sensor.ranges(View(scan, body)))


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"first": 0.0},
        {"first": 0.013, "beams": 227},
        {"first": math.pi, "span": -math.tau},
        {"beams": 3200},
    ],
)
@pytest.mark.parametrize(
    "mount",
    [
        {},
        {"laser_yaw_deg": 90.0, "laser_x": -0.04},
        {"laser_yaw_deg": 180.0, "laser_x": -0.1, "laser_y": 0.05},
        {"laser_upside_down": True, "laser_yaw_deg": 30.0},
    ],
)
def test_the_symbol_depends_on_neither_beam_layout_nor_mount(layout, mount):
    body = BodyConfig(**mount)
    assert symbol(box_scan(body=body, **layout), body) == LEFT + BEHIND


def test_what_a_part_circle_cannot_see_is_never_free():
    scan = box_scan((2, 2, 2, 2), first=math.radians(-135), span=math.radians(270))
    assert symbol(scan) == BEHIND
    assert math.isnan(View(scan, BODY).clearance(Pose(), Pose(-0.6)))


def test_an_array_that_disagrees_with_its_header():
    scan = box_scan()
    assert symbol(replace(scan, ranges=scan.ranges[:-4])) == LEFT + BEHIND
    assert symbol(replace(scan, ranges=box_scan(beams=500).ranges)) == LEFT + BEHIND
    assert symbol(replace(scan, angle_increment=0.0)) == LEFT + BEHIND


@pytest.mark.parametrize("value", [0.0, math.nan, math.inf, -math.inf, 0.01, 0.3, -1.0])
def test_one_bad_beam_changes_nothing(value):
    scan = replace(box_scan(), range_min=0.0)
    assert symbol(spoilt(scan, [0, 90], value)) == LEFT + BEHIND


@pytest.mark.parametrize("value", [0.0, math.nan, -math.inf])
def test_failed_or_too_close_beams_are_not_free_space(value):
    scan = spoilt(box_scan(), range(-8, 9), value)
    assert symbol(scan) == AHEAD + LEFT + BEHIND
    assert not View(scan, BODY).clearance(Pose(), Pose(0.6)) > 0


def test_no_return_is_free_space():
    assert symbol(spoilt(box_scan(), range(-30, 30), math.inf)) == LEFT + BEHIND
    zeros = spoilt(box_scan(), range(-30, 30), 0.0)
    assert symbol(zeros, BodyConfig(zero_is_no_return=True)) == LEFT + BEHIND


def test_a_wall_stays_when_most_of_its_beams_fail_as_infinity():
    failed = [degrees for degrees in range(60, 120) if degrees % 4]
    assert symbol(spoilt(box_scan(), failed, math.inf)) == LEFT + BEHIND


@pytest.mark.parametrize(
    "broken",
    [
        {"ranges": np.full(360, math.inf)},
        {"ranges": np.full(360, math.nan)},
        {"ranges": np.zeros(360)},
        {"ranges": np.empty(0)},
        {"angle_min": math.nan},
        {"angle_increment": 0.0, "angle_max": -math.pi},
    ],
)
def test_a_useless_scan_gives_no_observation(broken):
    sensor, scan = Sensor(BODY, SensorConfig()), replace(box_scan(), **broken)
    sensor.on_arrival(Arrival(7, 0, 0.5))
    assert [sensor.on_scan(scan) for _ in range(10)] == [None] * 10
    assert describe(scan, Robot()).startswith("no symbol")


def test_each_arrival_is_answered_once_from_a_sweep_that_began_after_it():
    sensor, arrival = Sensor(BODY, SensorConfig()), Arrival(7, 3, 5.0)
    assert sensor.on_scan(box_scan((0.3,) * 4)) is None
    assert sensor.on_arrival(arrival) is None
    assert sensor.on_scan(replace(box_scan((0.3,) * 4), stamp=5.1, scan_time=0.2)) is None
    assert sensor.on_scan(replace(box_scan(), stamp=5.3, scan_time=0.2)) == [7, 3, LEFT + BEHIND]
    assert sensor.on_scan(replace(box_scan(), stamp=5.5)) is None
    assert sensor.on_arrival(arrival) is None


def test_a_passing_blind_spot_is_waited_out_and_a_lasting_one_is_a_wall():
    sensor, blind = Sensor(BODY, SensorConfig()), spoilt(box_scan(), range(-20, 20), 0.0)
    sensor.on_arrival(Arrival(7, 0, 0.5))
    assert [sensor.on_scan(blind), sensor.on_scan(box_scan())] == [None, [7, 0, LEFT + BEHIND]]
    sensor.on_arrival(Arrival(7, 1, 2.0))
    answers = [sensor.on_scan(replace(blind, stamp=3.0)) for _ in range(BLIND_RETRIES + 1)]
    assert answers[-1] == [7, 1, AHEAD + LEFT + BEHIND]


def test_limits_look_like_walls_in_every_bin():
    sensor = Sensor(BODY, SensorConfig(sectors_deg=(0.0, -90.0), bins_cells=(1.0, 2.0, 3.0)))
    view = View(box_scan(), BODY)
    assert sensor.symbol(sensor.ranges(view)) == 0 + 4 * 1
    arrival = Arrival.unpack(Arrival(1, 2, 1.7e9 + 0.25, (0.9, math.inf, 0.3, 0.3)).pack())
    assert arrival.stamp == pytest.approx(1.7e9 + 0.25, abs=1e-6)
    assert sensor.symbol(sensor.ranges(view, arrival.limits)) == 2 + 4 * 3


def test_clearance_is_the_room_left_around_the_robot():
    view = View(box_scan(), BODY)
    assert view.clearance(Pose(), Pose(0.6)) == pytest.approx(0.3 - 0.15, abs=0.005)
    assert view.clearance(Pose(0, -0.5), Pose(0, -1.3)) == pytest.approx(0.2 - 0.15, abs=0.005)
    assert view.clearance(Pose(), Pose(0, 0.6)) < -0.14


@pytest.mark.parametrize("seed", range(5))
def test_squaring_up_recovers_the_pose_through_noise(seed):
    rng = np.random.default_rng(seed)

    def seen_from(pose):
        scan = box_scan(robot=pose)
        noisy = replace(scan, ranges=scan.ranges + rng.normal(0, 0.02, 360))
        return squaring.surfaces(View(noisy, BODY))

    truth = Pose(0.6 + rng.uniform(-0.08, 0.08), rng.uniform(-0.08, 0.08), rng.uniform(-0.17, 0.17))
    found = squaring.match(seen_from(truth), seen_from(Pose()), Pose(0.6))
    assert found.distance(truth) < 0.015
    assert abs(found.yaw - truth.yaw) < math.radians(1)
    assert abs(squaring.wall_angle(seen_from(truth)) + truth.yaw) < math.radians(1.5)


def test_the_dry_run_shows_symbol_ranges_mount_and_clearance():
    body = BodyConfig(laser_yaw_deg=90.0)
    text = describe(box_scan(body=body), Robot(body))
    for part in ("symbol    12", "0 deg 2.10 m", "yaw 90 deg", "ahead 0.15 m (open)", "(wall)"):
        assert part in text


@pytest.mark.parametrize(
    "bad",
    [{"bins_cells": (2.0, 1.0)}, {"sectors_deg": ()}, {"sectors_deg": tuple(range(32))}],
)
def test_settings_that_cannot_work_are_refused(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        SensorConfig(**bad)
