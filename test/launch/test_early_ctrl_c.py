import pytest

pytest.importorskip("launch_testing", reason="launch_testing comes with ROS 2")

import os
import signal
import time

from launch import LaunchDescription, LaunchService
from launch.actions import RegisterEventHandler
from launch.event_handlers import OnProcessExit, OnProcessStart

from launch_checks import include

INTERPRETER_START = 0.03  # seconds; after the exec, and before any of our code runs


def test_ctrl_c_while_python_starts_is_a_clean_exit():
    def interrupt(event, _):
        time.sleep(INTERPRETER_START)
        os.kill(event.pid, signal.SIGINT)

    codes, service = [], LaunchService()
    actions = [
        RegisterEventHandler(OnProcessStart(on_start=interrupt)),
        RegisterEventHandler(OnProcessExit(on_exit=lambda e, _: codes.append(e.returncode))),
        include("pong.launch.py", namespace="early", respawn=False),
    ]
    service.include_launch_description(LaunchDescription(actions))
    assert service.run() == 0
    assert codes == [0, 0]
