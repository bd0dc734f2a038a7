import unittest

import pytest

launch_testing = pytest.importorskip("launch_testing", reason="launch_testing comes with ROS 2")

from std_msgs.msg import String  # noqa: E402

from launch_checks import launch_under_test  # noqa: E402
from ros_harness import Harness  # noqa: E402


@pytest.mark.launch_test
def generate_test_description():
    return launch_under_test("home.launch.py", world="home-7x8", rate=0, namespace="home_launch")


class TestRunning(unittest.TestCase):
    def test_the_agent_comes_to_plan_its_meals_in_words(self):
        with Harness("home_launch") as ros:
            said = ros.listen("description", String)
            ros.wait_until(lambda: any("eat food" in text.data for text in said), "a plan to eat")


@launch_testing.post_shutdown_test()
class TestAfterShutdown(unittest.TestCase):
    def test_both_nodes_exit_cleanly(self, proc_info):
        assert len(proc_info.process_names()) == 2
        launch_testing.asserts.assertExitCodes(proc_info)
