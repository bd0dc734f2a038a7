import unittest

import pytest

launch_testing = pytest.importorskip("launch_testing", reason="launch_testing comes with ROS 2")
pytest.importorskip("irsim")

from selfreg_ros.nodes.robot.trials import start_robot  # noqa: E402

from launch_checks import launch_under_test  # noqa: E402
from ros_harness import Harness  # noqa: E402


@pytest.mark.launch_test
def generate_test_description():
    return launch_under_test("irsim.launch.py", world="maze-3x3", robot="turtlebot4", speedup=10)


class TestRunning(unittest.TestCase):
    def test_the_agent_drives_the_robot_once_started(self):
        with Harness("rehearsal") as ros:
            observations = ros.listen("observation")
            start_robot(ros)
            ros.wait_until(lambda: len(observations) >= 6, "six steps")
        assert [step for _, step, _ in observations[:6]] == list(range(6))


@launch_testing.post_shutdown_test()
class TestAfterShutdown(unittest.TestCase):
    def test_seven_nodes_exit_cleanly_without_a_collision(self, proc_info, proc_output):
        assert len(proc_info.process_names()) == 7
        launch_testing.asserts.assertExitCodes(proc_info)
        assert any(b" 0 collisions" in output.text for output in proc_output)
