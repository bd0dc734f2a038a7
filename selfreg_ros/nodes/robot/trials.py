"""What the tests and scripts that drive a simulated robot over ROS have in common."""

from selfreg_ros.nodes.probe import Probe

RETRY = 0.2  # seconds


def start_robot(probe: Probe) -> None:
    """Ask until the robot agrees."""
    while not probe.call("robot/start").success:
        probe.spin_for(RETRY)
