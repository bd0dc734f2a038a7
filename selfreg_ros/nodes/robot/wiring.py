"""What the robot's nodes share: settings, topic names and the base's velocity input."""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Empty

from selfreg_ros.nodes.base import BaseNode
from selfreg_ros.nodes.parameters import declare_config
from selfreg_ros.robot.config import BodyConfig, MotionConfig, Robot, SensorConfig
from selfreg_ros.robot.watchdog import STILL, Velocity

SCAN, ODOM, CMD_VEL = "scan", "odom", "cmd_vel"
COMMAND, ARRIVAL, CELLS = "motion/command", "motion/arrival", "motion/cells"
SENSOR_ALIVE, WATCHDOG_ALIVE, KEPT_CELLS = "sensor/alive", "watchdog/alive", "watchdog/cells"
PERIOD = 0.05  # seconds between heartbeats, and between looks at the time-outs
FLUSH_TIME = 0.5  # seconds that an exiting node waits for the base to confirm its last zero

# Best effort hears every kind of driver, and a queue of one never replays the past.
LATEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


def declare_robot(node: BaseNode) -> Robot:
    """Each robot node declares every setting, so that one flat file serves them all."""
    return Robot(
        declare_config(node, BodyConfig),
        declare_config(node, SensorConfig),
        declare_config(node, MotionConfig),
    )


def seconds(stamp: Any) -> float:
    return stamp.sec + stamp.nanosec / 1e9


def send_heartbeats(node: BaseNode, topic: str) -> None:
    publisher, beat = node.create_publisher(Empty, topic, LATEST), Empty()
    node.every(PERIOD, lambda: publisher.publish(beat))


def subscribe_velocity(
    node: BaseNode, topic: str, stamped: bool, callback: Callable[[Velocity], None]
) -> None:
    def convert(message: Any) -> None:
        twist = message.twist if stamped else message
        callback((twist.linear.x, twist.angular.z))

    node.create_subscription(TwistStamped if stamped else Twist, topic, convert, LATEST)


class VelocityPublisher:
    def __init__(self, node: BaseNode, topic: str, stamped: bool, qos: Any = 1) -> None:
        self._node, self._stamped = node, stamped
        self._message = TwistStamped() if stamped else Twist()
        self.publisher = node.create_publisher(type(self._message), topic, qos)

    def send(self, velocity: Velocity) -> None:
        twist = self._message.twist if self._stamped else self._message
        twist.linear.x, twist.angular.z = map(float, velocity)
        if self._stamped:
            self._message.header.stamp = self._node.get_clock().now().to_msg()
            self._message.header.frame_id = "base_link"
        self.publisher.publish(self._message)

    def stop_for_good(self) -> None:
        self.send(STILL)
        self.publisher.wait_for_all_acked(Duration(seconds=FLUSH_TIME))

    def mismatch(self) -> str | None:
        """The wrong message type gives no motion and no error, so look at the ROS graph."""
        topic, ours = self.publisher.topic_name, type(self._message).__name__
        listeners = self._node.get_subscriptions_info_by_topic(topic)
        others = {info.topic_type.rpartition("/")[2] for info in listeners} - {ours}
        if not others:
            return None
        return (
            f"the base takes {min(others)} on '{topic}', but we send {ours}: "
            f"set enable_stamped_cmd_vel to {str(not self._stamped).lower()}"
        )
