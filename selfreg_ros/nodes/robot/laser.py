"""sensor_msgs/LaserScan, as the robot's logic takes it."""

from collections.abc import Callable

import numpy as np
from sensor_msgs.msg import LaserScan

from selfreg_ros.nodes.base import BaseNode
from selfreg_ros.nodes.robot.wiring import LATEST, SCAN, seconds
from selfreg_ros.robot.scan import Scan


def subscribe_scans(node: BaseNode, callback: Callable[[Scan], None]) -> None:
    def convert(message: LaserScan) -> None:
        angles = message.angle_min, message.angle_max, message.angle_increment
        limits = message.range_min, message.range_max
        stamp, ranges = seconds(message.header.stamp), np.asarray(message.ranges)
        callback(Scan(stamp, ranges, *angles, *limits, message.scan_time))

    node.create_subscription(LaserScan, SCAN, convert, LATEST)
