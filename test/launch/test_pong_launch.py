import tempfile
import unittest
from pathlib import Path

import pytest

launch_testing = pytest.importorskip("launch_testing", reason="launch_testing comes with ROS 2")

from std_msgs.msg import Float64  # noqa: E402

from selfreg_ros.predictors import PredictiveLearner  # noqa: E402
from selfreg_ros.predictors.paddle_adapter import PaddleAdapter  # noqa: E402

from launch_checks import launch_under_test  # noqa: E402
from ros_harness import Harness  # noqa: E402


@pytest.mark.launch_test
def generate_test_description():
    folder = tempfile.TemporaryDirectory()
    model = Path(folder.name, "predictors.npz")
    description = launch_under_test(
        "pong.launch.py", namespace="pong_launch", task="normal", rate=0, model_path=model
    )
    return description, {"folder": folder, "model": model}


class TestRunning(unittest.TestCase):
    def test_the_game_is_learned(self):
        with Harness("pong_launch") as ros:
            rates = ros.listen("return_rate", Float64)
            ros.wait_until(lambda: sum(rate.data == 1 for rate in rates) >= 20, "a clean run")


@launch_testing.post_shutdown_test()
class TestAfterShutdown(unittest.TestCase):
    def test_both_nodes_exit_cleanly(self, proc_info):
        assert len(proc_info.process_names()) == 2
        launch_testing.asserts.assertExitCodes(proc_info)

    def test_the_predictors_were_saved(self, model):
        learner = PredictiveLearner(PaddleAdapter())
        learner.load(model)
        assert len(learner.model.banks["world"].pairs) >= 3
