"""A robot in IR-SIM that offers what a real one does: scans, odometry and a velocity input."""

import contextlib
import io
import math
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from selfreg_ros.errors import InputError
from selfreg_ros.robot.config import BodyConfig, SimulationConfig
from selfreg_ros.robot.geometry import Pose
from selfreg_ros.robot.scan import Scan
from selfreg_ros.robot.scenes import Scene, Shape
from selfreg_ros.robot.watchdog import STILL, Velocity

TICK = 0.1  # seconds between odometry messages
TICKS_PER_SCAN = 2  # 5 Hz, as slow as a TurtleBot3's laser
BEAMS, RANGE_MIN, RANGE_MAX = 360, 0.05, 8.0
TOP_SPEEDS, ACCELERATIONS = [0.5, 2.8], [1.0, 4.0]


class SimulatedRobot:
    """Like the worst bases, it keeps its last `velocity` for ever."""

    def __init__(self, scene: Scene, body: BodyConfig, config: SimulationConfig) -> None:
        self.velocity: Velocity = STILL
        self.odom = Pose()
        self.ticks = self.collisions = 0
        self._upside_down = body.laser_upside_down
        self._env = _make_environment(_describe(scene, body, config), config.seed)
        self._robot = self._env.robot
        self._rng = np.random.default_rng([config.seed, 1])
        self._drift = config.drift
        # Wrong wheel size, wrong wheel base, and unequal wheels: errors that never average out.
        self._bias = (config.drift * self._rng.choice([-1, 1], 3)).tolist()

    @property
    def time(self) -> float:
        return self.ticks * TICK

    @property
    def true_pose(self) -> Pose:
        return Pose(*self._robot.state[:3, 0].tolist())

    def tick(self) -> Scan | None:
        """Advance by one tick, and return a scan if one is due."""
        self.ticks += 1
        if self.velocity != STILL or self._robot.velocity.any():
            before, was_touching = self.true_pose, self._robot.collision
            # Stepping the robot alone leaves out the ray casting, most of the cost of env.step.
            self._robot.step(np.array(self.velocity).reshape(2, 1), sensor_step=False)
            self._robot.check_collision_status(
                [thing for thing in self._env.obstacle_list if self._robot.check_collision(thing)]
            )
            self.collisions += self._robot.collision and not was_touching
            self._count_wheels(before.to(self.true_pose))
        return None if self.ticks % TICKS_PER_SCAN else self._scan()

    def carry(self, pose: Pose) -> None:
        """Put the robot down elsewhere. Its odometry does not notice."""
        self._robot.set_state(list(pose))

    def add_obstacle(self, shape: Shape) -> Any:
        obstacle = self._env.create_obstacle(
            shape={"name": "compound", "parts": [shape]}, state=[0, 0, 0]
        )
        self._env.add_object(obstacle)
        return obstacle

    def remove_obstacle(self, obstacle: Any) -> None:
        self._env.delete_object(obstacle.id)

    def _count_wheels(self, moved: Pose) -> None:
        forward, turn, veer = (self._bias + self._rng.normal(0, self._drift, 3)).tolist()
        counted = Pose(moved.x * (1 + forward), moved.y, moved.yaw * (1 + turn) + moved.x * veer)
        self.odom = self.odom.then(counted)

    def _scan(self) -> Scan:
        self._robot.sensor_step()
        raw = self._robot.get_lidar_scan()
        missing = np.where(raw["ranges"] > RANGE_MIN, np.inf, -np.inf)
        ranges = np.where(raw["valid"], raw["ranges"], missing)[:: -1 if self._upside_down else 1]
        angles = raw["angle_min"], raw["angle_max"], raw["angle_increment"]
        return Scan(self.time, ranges, *angles, RANGE_MIN, RANGE_MAX)


def _describe(scene: Scene, body: BodyConfig, config: SimulationConfig) -> dict[str, Any]:
    laser = {
        "name": "lidar2d",
        "number": BEAMS,
        "angle_range": math.tau * (1 - 1 / BEAMS),
        "range_min": RANGE_MIN,
        "range_max": RANGE_MAX,
        "noise": True,
        "std": config.laser_noise,
        "offset": [body.laser_x, body.laser_y, math.radians(body.laser_yaw_deg)],
    }
    robot = {
        "kinematics": {"name": "diff"},
        "shape": {"name": "circle", "radius": body.radius},
        "state": list(scene.start),
        "vel_max": TOP_SPEEDS,
        "vel_min": [-top for top in TOP_SPEEDS],
        "acce": ACCELERATIONS,
        "sensors": [laser],
    }
    return {
        "world": {"step_time": TICK, "collision_mode": "unobstructed"},
        "robot": [robot],
        "obstacle": [{"shape": {"name": "compound", "parts": scene.shapes}, "state": [0, 0, 0]}],
    }


def _make_environment(description: dict[str, Any], seed: int) -> Any:
    import yaml

    try:
        with contextlib.redirect_stdout(io.StringIO()):  # it reports each missing window toolkit
            import irsim
    except ImportError as error:
        raise InputError("a rehearsal needs IR-SIM: pip install ir-sim") from error
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scene.yaml")
        path.write_text(yaml.safe_dump(description))
        return irsim.make(str(path), headless=True, log_level="ERROR", seed=seed)
