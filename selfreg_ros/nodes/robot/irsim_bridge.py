"""selfreg_irsim: a robot in IR-SIM that speaks only scan, odom, cmd_vel and clock."""

import math
import time
from array import array
from dataclasses import dataclass, field

from nav_msgs.msg import Odometry
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan

from selfreg_ros.nodes.base import BaseNode, run
from selfreg_ros.nodes.parameters import declare_config
from selfreg_ros.nodes.robot import wiring
from selfreg_ros.robot.config import SimulationConfig
from selfreg_ros.robot.scan import Scan
from selfreg_ros.robot.scenes import make_scene
from selfreg_ros.robot.simulator import TICK, SimulatedRobot
from selfreg_ros.robot.watchdog import STILL, Velocity

IDLE = 3.0  # simulated seconds at rest, after which hurrying would only heat the processor


@dataclass(frozen=True)
class BridgeConfig(SimulationConfig):
    speedup: float = field(
        default=1.0, metadata={"help": "Most simulated seconds a second", "min": 1.0, "max": 200.0}
    )


class BridgeNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("selfreg_irsim")
        body, config = wiring.declare_robot(self).body, declare_config(self, BridgeConfig)
        self._robot = SimulatedRobot(make_scene(config, body), body, config)
        self._lockstep = config.speedup > 1
        self._wait_until = self._ticked = self._moved = 0.0
        self._odom = Odometry(child_frame_id="base_link")
        self._odom.header.frame_id = "odom"
        self._clocks = self.create_publisher(Clock, "/clock", 1)
        self._odoms = self.create_publisher(Odometry, wiring.ODOM, wiring.LATEST)
        self._scans = self.create_publisher(LaserScan, wiring.SCAN, wiring.LATEST)
        wiring.subscribe_velocity(self, wiring.CMD_VEL, body.enable_stamped_cmd_vel, self._obey)
        self.every(TICK / config.speedup, self._tick)

    def close(self) -> None:
        self.get_logger().info(f"{self._robot.collisions} collisions in {self._robot.time:.0f} s")

    def _obey(self, velocity: Velocity) -> None:
        if velocity == STILL != self._robot.velocity:
            x, y, yaw = self._robot.true_pose
            self.get_logger().debug(f"stopping at {x:.3f} {y:.3f} {yaw:.3f}")
        self._robot.velocity, self._wait_until = velocity, 0.0

    def _tick(self) -> None:
        robot, now = self._robot, time.monotonic()
        # Speeding up must not magnify delays: a moving robot waits for its next command, though
        # never for longer than a real one would.
        if self._lockstep and robot.velocity != STILL and now < self._wait_until:
            return
        if robot.velocity != STILL:
            self._moved = robot.time
        elif self._lockstep and robot.time - self._moved > IDLE and now < self._ticked + TICK:
            return
        self._ticked = now
        self._wait_until, collisions = now + TICK, robot.collisions
        scan = robot.tick()
        if robot.collisions > collisions:
            self.get_logger().error(f"collision at {robot.true_pose}")

        stamp = Time(seconds=robot.time).to_msg()
        self._clocks.publish(Clock(clock=stamp))
        self._odom.header.stamp = stamp
        at, q = self._odom.pose.pose.position, self._odom.pose.pose.orientation
        at.x, at.y, yaw = robot.odom
        q.z, q.w = math.sin(yaw / 2), math.cos(yaw / 2)
        self._odoms.publish(self._odom)
        if scan is not None:
            message = _laser_scan(scan)
            message.header.stamp, message.header.frame_id = stamp, "laser"
            self._scans.publish(message)


def _laser_scan(scan: Scan) -> LaserScan:
    return LaserScan(
        ranges=array("f", scan.ranges.astype("f").tobytes()),
        angle_min=float(scan.angle_min),
        angle_max=float(scan.angle_max),
        angle_increment=float(scan.angle_increment),
        range_min=scan.range_min,
        range_max=scan.range_max,
    )


def main() -> None:
    run(BridgeNode)


if __name__ == "__main__":
    main()
