import signal
from pathlib import Path

import pytest

from selfreg_ros.nodes.processes import NodeProcess


@pytest.fixture
def toy(ros, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=":")

    def start(*arguments, **parameters):
        ros.processes.append(NodeProcess("toy_nodes", ros.namespace, *arguments, **parameters))
        return ros.processes[-1]

    return start


def test_a_world_executes_only_the_first_valid_answer_to_each_step(ros, toy):
    seen = ros.listen("observation")
    world = toy(side="world", rate=100)
    episode = ros.wait_until(lambda: seen)[0][0]
    for wrong in ([episode], [episode, 0, 10], [episode, 1, 1], [episode + 1, 0, 1]):
        ros.publish("action", wrong)
    ros.publish("action", [episode, 0, 3])
    ros.publish("action", [episode, 0, 4])
    ros.wait_until(lambda: len(seen) == 2)
    ros.publish("action", [episode, 0, 3])
    ros.publish("action", [episode, 1, 2])
    ros.wait_until(lambda: len(seen) == 3)
    assert seen == [[episode, 0, 0, 7, 8], [episode, 1, 3, 7, 8], [episode, 2, 5, 7, 8]]
    assert world.stop(signal.SIGTERM) == 0
    assert world.output.count("dropped") == 2
    assert "closed" in world.output


def test_an_agent_knows_when_an_observation_continues_the_last(ros, toy):
    actions = ros.listen("action")
    agent = toy(side="agent")
    for count, stamps in enumerate(
        [[(5, 0)], [(5, 0), (5, 1)], [(5, 3)], [(2, 0)], [(5, 4), (2, 1)]], start=1
    ):
        for stamp in stamps:
            ros.publish("observation", [*stamp, 10])
        ros.wait_until(lambda count=count: len(actions) == count)
    assert actions == [[5, 0, 20], [5, 1, 21], [5, 3, 20], [2, 0, 20], [2, 1, 21]]
    assert agent.stop(signal.SIGQUIT) == 0
    assert "Traceback" not in agent.output


@pytest.mark.parametrize("trouble", [{"rate": 1e8}, {"stuck": True}], ids=["busy", "stuck"])
def test_ctrl_c_ends_a_node_that_is_never_idle_or_cannot_leave_the_graph(ros, toy, trouble):
    world = toy(side="world", **trouble)
    ros.wait_for_log(world, "ready")
    assert world.stop() == 0
    assert "closed" in world.output


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({}, "'side' must be set"),
        ({"side": "world", "rate": -1}, "'rate' must be at least 0"),
        ({"side": "world", "rate": "fast"}, "'rate' must be a number"),
        ({"side": "world", "rates": 1}, "did you mean 'rate'"),
    ],
)
def test_a_bad_parameter_gets_one_line(toy, parameters, cause):
    node = toy(**parameters)
    assert node.wait() == 2
    (line,) = (line for line in node.output.splitlines() if line != "closed")
    assert cause in line


def test_a_parameter_file_reads_as_windows_saves_it(ros, toy, tmp_path):
    path = tmp_path / "toy.yaml"
    text = "/**/toy:  \n\n  ros__parameters:\n    side: world\n    extra: [1] \n"
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    seen = ros.listen("observation")
    toy("--params-file", str(path))
    assert ros.wait_until(lambda: seen)[0][1:] == [0, 0, 1]


def test_a_broken_parameter_file_is_named(toy, tmp_path):
    path = tmp_path / "broken.yaml"
    path.write_text("toy: [\n")
    node = toy("--params-file", str(path))
    assert node.wait() == 2
    assert "broken.yaml" in node.output
    assert "Traceback" not in node.output
