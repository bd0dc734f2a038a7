import unittest

import pytest

launch_testing = pytest.importorskip("launch_testing", reason="launch_testing comes with ROS 2")

from geometry_msgs.msg import Twist, TwistStamped  # noqa: E402

from launch_checks import launch_under_test  # noqa: E402
from ros_harness import Harness  # noqa: E402


@pytest.mark.launch_test
def generate_test_description():
    return launch_under_test(
        "robot.launch.py", robot="turtlebot3", cmd_vel="wheels", namespace="robot_launch"
    )


class TestRunning(unittest.TestCase):
    def test_without_a_laser_it_sends_only_zero_and_refuses_to_start(self):
        with Harness("robot_launch") as ros:
            commands = ros.listen("wheels", TwistStamped, 10)
            ros.wait_until(lambda: commands, "a command")
            answer = ros.call("robot/start")
            ros.wait_until(lambda: len(names(ros)) == 6, "all six nodes")
        assert not answer.success and "nothing from" in answer.message
        assert all(command.twist == Twist() for command in commands)


def names(ros):
    found = ros.node.get_node_names_and_namespaces()
    return [name for name, space in found if space == "/robot_launch" and name != "probe"]


@launch_testing.post_shutdown_test()
class TestAfterShutdown(unittest.TestCase):
    def test_six_nodes_exit_cleanly(self, proc_info):
        assert len(proc_info.process_names()) == 6
        launch_testing.asserts.assertExitCodes(proc_info)
