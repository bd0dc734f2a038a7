import os

import pytest

from selfreg_ros.nodes.processes import isolate

# Before anything can start ROS: a test's cmd_vel must never reach someone's robot.
isolate()
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("MPLBACKEND", "Agg")

if os.environ.get("SELFREG_REQUIRE_ROS"):  # where ROS is promised, its tests may not be skipped
    import launch_testing  # noqa: F401
    import rclpy  # noqa: F401


@pytest.fixture
def ros():
    """Starts nodes as real processes, in a namespace of the test's own, and talks to them."""
    pytest.importorskip("rclpy", reason="needs ROS 2 or the ros-wheels extra")
    from ros_harness import Harness

    with Harness() as harness:
        yield harness


@pytest.hookimpl(hookwrapper=True)
def pytest_pycollect_makemodule(module_path, parent):
    """launch_testing's plugin imports each module here, where one skip would skip its folder."""
    outcome = yield
    if outcome.excinfo and outcome.excinfo[0] is pytest.skip.Exception:
        outcome.force_result(pytest.Module.from_parent(parent, path=module_path))
