from dataclasses import fields
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2 or the ros-wheels extra")

from selfreg_ros.config import AgentConfig
from selfreg_ros.nodes.core import Identity
from selfreg_ros.nodes.saving import SavingConfig
from selfreg_ros.nodes.world import WorldConfig


@pytest.mark.parametrize("config", [Identity, AgentConfig, SavingConfig, WorldConfig])
def test_the_manual_gives_each_parameter_with_its_default(config):
    manual = (Path(__file__).parents[2] / "docs" / "ros.md").read_text().replace("`", "")
    for field in fields(config):
        assert f"| {field.name} | {str(field.default).lower() or 'none'} |" in manual
