"""Turning, driving straight and coming to rest.

Each motion is a generator that yields one velocity for each odometry message.
"""

import math
from collections.abc import Generator
from typing import TypeVar

from selfreg_ros.robot import squaring
from selfreg_ros.robot.config import MotionConfig
from selfreg_ros.robot.geometry import Pose, wrap
from selfreg_ros.robot.scan import View
from selfreg_ros.robot.watchdog import STILL, Velocity

Result = TypeVar("Result")
Motion = Generator[Velocity, None, Result]

GAIN = 2.5  # per second; does not overshoot with odometry as slow as 5 Hz
SLOWEST_SPEED = 0.03  # m/s, and
SLOWEST_TURN = 0.12  # rad/s: cheap motors stall below these
NEAR_ENOUGH = 0.01  # metres, and
STRAIGHT_ENOUGH = math.radians(1.5)  # at which a motion ends
STEERABLE = math.radians(15)  # a larger error of heading is turned away on the spot
LAST_STRETCH = 0.1  # metres over which the bearing to the target is too jumpy to steer by
STOPPING_GAP = 0.02  # metres of clearance at which the robot stops
MOUNT_CHECK = 0.06  # metres: enough to measure, and less than the room around the robot
PATIENCE = 2.0  # seconds to wait for an obstacle to pass
STALL = 2.0  # seconds without progress: stuck, overridden, or odometry that stands or runs back
JITTER = 0.005  # metres and radians by which the odometry of a resting robot may wander
SETTLING = 0.05  # seconds of rest before a scan counts


class MotionError(Exception):
    """The robot cannot go on without a person."""


class Deadline:
    """Ends a motion that takes too long or gets no nearer."""

    def __init__(self, name: str, remaining: float, speed: float) -> None:
        self._name, self._best = name, remaining
        self._left, self._stalled = 3 * remaining / speed + 2 * STALL, 0.0

    def check(self, remaining: float, elapsed: float) -> None:
        self._left -= elapsed
        self._stalled += elapsed
        if remaining < self._best - NEAR_ENOUGH:
            self._best, self._stalled = remaining, 0.0
        if self._stalled > STALL:
            raise MotionError(f"the {self._name} made no progress; is the base obeying cmd_vel?")
        if self._left < 0:
            raise MotionError(f"the {self._name} timed out")


class Drive:
    """Motions towards absolute poses in the odometry's frame. The owner keeps the inputs fresh."""

    view: View
    view_odom: Pose  # where the robot stood when `view` was taken

    def __init__(self, config: MotionConfig) -> None:
        self.config = config
        self.odom = Pose()
        self.stamp = -math.inf
        self.elapsed = 0.0  # since the odometry message before
        self._mount_checked = False

    @property
    def boxed_in(self) -> bool:
        return self.view.turning_room() < 0

    def clearance(self, target: Pose) -> float:
        return self.view.clearance(self.view_odom.to(self.odom), self.view_odom.to(target))

    def turn(self, yaw: float) -> Motion[None]:
        deadline = Deadline("turn", abs(wrap(yaw - self.odom.yaw)), self.config.max_turn_speed)
        while abs(error := wrap(yaw - self.odom.yaw)) > STRAIGHT_ENOUGH:
            if self.boxed_in:
                yield STILL  # for as long as it takes: something is touching the robot
                continue
            deadline.check(abs(error), self.elapsed)
            yield 0.0, _approach(error, SLOWEST_TURN, self.config.max_turn_speed)

    def go(self, target: Pose, may_reverse: bool = False) -> Motion[bool]:
        """Drive straight to the target's position. False if an obstacle stays in the way."""
        line = Pose(target.x, target.y, self.odom.bearing(target))
        backwards = may_reverse and self.odom.to(target).x < 0 and self.clearance(target) > 0
        facing = math.pi if backwards else 0.0
        if abs(wrap(line.yaw + facing - self.odom.yaw)) > STEERABLE:
            yield from self.turn(line.yaw + facing)
        deadline = Deadline("drive", self.odom.distance(target), self.config.max_speed)
        waited, first_view, first_odom = 0.0, self.view, self.view_odom
        while (remaining := -line.to(self.odom).x) > NEAR_ENOUGH:
            if not self._mount_checked and first_odom.distance(self.view_odom) > MOUNT_CHECK:
                self._check_mount(first_view, first_odom.to(self.view_odom))
            aim = line.then(Pose(max(LAST_STRETCH - remaining, 0.0)))
            course = self.odom.bearing(aim)
            end = Pose(self.odom.x, self.odom.y, course).then(Pose(remaining))
            if not self.clearance(end) > STOPPING_GAP:
                waited += self.elapsed
                if waited > PATIENCE:
                    return False
                yield STILL
                continue
            deadline.check(remaining, self.elapsed)
            error = wrap(course + facing - self.odom.yaw)
            speed = _approach(remaining, SLOWEST_SPEED, self.config.max_speed)
            speed *= max(1 - (error / STEERABLE) ** 2, 0.0)
            yield -speed if backwards else speed, _approach(error, 0.0, self.config.max_turn_speed)
        return True

    def _check_mount(self, before: View, moved: Pose) -> None:
        """A wrong mount makes every guard look the wrong way, so the first drive tests it."""
        seen = squaring.match(squaring.surfaces(self.view), squaring.surfaces(before), moved)
        if seen.distance(moved) > moved.distance(Pose()):
            raise MotionError("the laser saw it move the wrong way; check laser_yaw_deg")
        self._mount_checked = True

    def rest(self) -> Motion[float]:
        """Stand until a whole scan has been taken at rest. Returns when the rest began."""
        since, there, moving, before = self.stamp, self.odom, 0.0, self.view
        while True:
            yield STILL
            moved = there.to(self.odom)
            if max(map(abs, moved)) > JITTER or self.stamp < since:
                since, there, moving = self.stamp, self.odom, moving + self.elapsed
                if moving > STALL:
                    raise MotionError("the robot keeps moving; is something else driving it?")
            elif self.view is not before and self.view.scan.taken_after(since + SETTLING):
                return since


def _approach(error: float, slowest: float, fastest: float) -> float:
    return math.copysign(min(max(GAIN * abs(error), slowest), fastest), error)
