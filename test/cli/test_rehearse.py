import json

import pytest

from selfreg_ros.cli import main

pytest.importorskip("irsim")


def test_the_agent_drives_a_turtlebot_and_sees_the_true_symbols(capsys):
    words = ["maze-2x2", "--robot", "turtlebot4", "--max-steps", "80", "--json"]
    assert main(["rehearse", *words]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["states"] > 1 and result["minutes"] > 1
    assert (result["steps"], result["wrong_symbols"], result["collisions"]) == (80, 0, 0)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["torus-4x4"], "no warps or torus passages"),
        (["maze-100x100"], "limited to 2,500 cells"),
        (["--drift", "5"], "drift must be from"),
        (["--robot", "roomba"], "neither a file nor"),
    ],
)
def test_what_cannot_be_rehearsed_is_refused(words, cause, capsys):
    assert main(["rehearse", *words]) == 2
    assert cause in capsys.readouterr().err
