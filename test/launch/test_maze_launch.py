import json
import os
import signal
import tempfile
import unittest
from pathlib import Path

import pytest

launch_testing = pytest.importorskip("launch_testing", reason="launch_testing comes with ROS 2")

from std_msgs.msg import Bool, Int32, String  # noqa: E402

from selfreg_ros import Agent  # noqa: E402

from launch_checks import launch_under_test  # noqa: E402
from ros_harness import Harness  # noqa: E402


@pytest.mark.launch_test
def generate_test_description():
    folder = tempfile.TemporaryDirectory()
    params, model = Path(folder.name, "params.yaml"), Path(folder.name, "model.npz")
    params.write_text("/**/selfreg_world:\n  ros__parameters:\n    world: maze-3x4\n    noise: 1\n")
    description = launch_under_test(
        "maze.launch.py",
        namespace="maze_launch",
        params_file=params,
        model_path=model,
        noise=0,  # overrides the file
        seed=2,
        rate=1000,
    )
    return description, {"folder": folder, "model": model}


class TestRunning(unittest.TestCase):
    def test_the_maze_is_learned_and_a_killed_learner_comes_back(self, proc_info):
        with Harness("maze_launch") as ros:
            done, counts = ros.listen("done", Bool), ros.listen("state_count", Int32)
            names = ros.listen("names", String)
            ros.wait_until(lambda: done and done[-1].data and counts and counts[-1].data == 12)
            (learner,) = (p for p in proc_info.processes() if "learner" in p.name)
            ros.wait_until(lambda: names, "the names")
            heard = len(names)
            os.kill(learner.process_details["pid"], signal.SIGKILL)
            ros.wait_until(lambda: len(names) > heard, "the respawned learner")
            assert json.loads(names[-1].data) == {}


@launch_testing.post_shutdown_test()
class TestAfterShutdown(unittest.TestCase):
    def test_four_nodes_exit_cleanly(self, proc_info):
        assert len(proc_info.process_names()) == 4
        launch_testing.asserts.assertExitCodes(proc_info)

    def test_the_model_was_saved(self, model):
        assert len(Agent.load(model).graph().symbols) == 12
