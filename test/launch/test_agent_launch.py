import unittest

import pytest

launch_testing = pytest.importorskip("launch_testing", reason="launch_testing comes with ROS 2")

from launch_checks import launch_under_test  # noqa: E402
from ros_harness import Harness  # noqa: E402


@pytest.mark.launch_test
def generate_test_description():
    return launch_under_test("agent.launch.py", n_actions=3, seed=1, namespace="agent_launch")


class TestRunning(unittest.TestCase):
    def test_each_observation_is_answered(self):
        with Harness("agent_launch") as ros:
            actions = ros.listen("action")
            for step in range(5):
                ros.publish("observation", [7, step, step % 2])
                ros.wait_until(lambda step=step: len(actions) > step, f"action {step}")
        assert [action[:2] for action in actions] == [[7, step] for step in range(5)]
        assert all(0 <= action[2] < 3 for action in actions)


@launch_testing.post_shutdown_test()
class TestAfterShutdown(unittest.TestCase):
    def test_three_nodes_exit_cleanly(self, proc_info):
        assert len(proc_info.process_names()) == 3
        launch_testing.asserts.assertExitCodes(proc_info)
