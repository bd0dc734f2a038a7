import re
import subprocess
import sys

import pytest

from selfreg_ros import Agent
from selfreg_ros.worlds import open_simulator, run_agent


def test_the_demo_reports_the_step_that_one_process_reports(tmp_path):
    pytest.importorskip("rclpy", reason="needs ROS 2 or the ros-wheels extra")
    outcome = run_agent(Agent(5, 2), open_simulator("maze-4x5", 2))
    command = [sys.executable, "-m", "selfreg_ros.nodes.demo", "maze-4x5", "--seed", "2"]
    demo = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert demo.returncode == 0, demo.stderr
    assert int(re.search(r"exact at step (\d+)", demo.stdout)[1]) == outcome.exact_at
    assert (tmp_path / "out" / "demo.png").read_bytes().startswith(b"\x89PNG")
