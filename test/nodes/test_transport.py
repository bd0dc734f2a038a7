import os
from pathlib import Path

import pytest

from selfreg_ros.nodes.transport import USER_SETTINGS, use_our_profile


def forget_profile(monkeypatch):
    for name in USER_SETTINGS:
        monkeypatch.delenv(name, raising=False)


def test_a_node_opens_no_shared_memory_port(ros, monkeypatch):
    forget_profile(monkeypatch)
    seen, world = ros.listen("observation"), ros.start("world", world="maze-2x3")
    ros.wait_until(lambda: seen)
    assert "fastrtps_port" not in Path(f"/proc/{world.process.pid}/maps").read_text()


@pytest.mark.parametrize("name", USER_SETTINGS)
def test_a_users_own_choice_is_left_alone(monkeypatch, name):
    forget_profile(monkeypatch)
    monkeypatch.setenv(name, "mine")
    before = dict(os.environ)
    use_our_profile()
    assert os.environ == before
