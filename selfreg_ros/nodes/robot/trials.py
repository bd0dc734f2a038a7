"""What the tests and scripts that drive a simulated robot over ROS have in common."""

from typing import Any

from std_srvs.srv import Trigger

from selfreg_ros.nodes.probe import Probe

RETRY = 0.2  # seconds


def start_robot(probe: Probe) -> None:
    """Ask until the robot agrees. A request can go to a killed node that DDS still lists."""
    client = probe.node.create_client(Trigger, "robot/start")
    answers: list[Any] = []
    while not any(answer.done() and answer.result().success for answer in answers):
        answers.append(client.call_async(Trigger.Request()))
        probe.spin_for(RETRY)
    probe.node.destroy_client(client)
