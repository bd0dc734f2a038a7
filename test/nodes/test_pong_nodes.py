import pytest

pytest.importorskip("rclpy")

from std_msgs.msg import Float64, String
from visualization_msgs.msg import MarkerArray

from selfreg_ros.predictors import PredictiveLearner
from selfreg_ros.predictors.paddle_adapter import PaddleAdapter
from selfreg_ros.worlds.paddle import PaddleGame


def test_the_two_nodes_learn_draw_and_save_on_exit(ros, tmp_path):
    path = tmp_path / "predictors.npz"
    observations, rates = ros.listen("observation"), ros.listen("return_rate", Float64)
    laws = ros.listen("laws", String)
    forecasts, courts = ros.listen("markers", MarkerArray), ros.listen("world_markers", MarkerArray)
    agent = ros.start("predictor", model_path=str(path))
    world = ros.start("pong", task="normal, Two-Balls", rallies=15, rate=0)
    ros.wait_for_log(world, "normal: 15 of 15 returned")
    ros.wait_until(lambda: rates and courts and laws and "world 1" in laws[-1].data)
    ros.wait_until(lambda: any(len(m.markers[0].points) > 5 for m in forecasts), "a path")
    ros.wait_until(lambda: {len(message) for message in observations} == {9, 13}, "both tasks")
    ros.wait_until(lambda: any(message[-1] == 1 for message in observations), "a reward")
    assert (world.stop(), agent.stop()) == (0, 0)
    learner = PredictiveLearner(PaddleAdapter())
    learner.load(path)
    assert len(learner.model.banks["world"].pairs) >= 3


def test_the_node_drops_a_malformed_observation_and_acts_as_the_library_does(ros):
    actions = ros.listen("action")
    agent = ros.start("predictor", seed=4)
    ros.publish("observation", [1, 0, 5])
    ros.wait_for_log(agent, "dropped a message")
    learner, game, reward = PredictiveLearner(PaddleAdapter(), seed=4), PaddleGame("two-balls"), 0
    for step in range(300):
        ros.publish("observation", [2, step, *game.observe(), reward])
        ros.wait_until(lambda: actions)
        action = learner.step(game.observe(), reward)
        assert actions.pop() == [2, step, action]
        reward = game.step(action)
    assert "model_path" in ros.call("save").message


def test_an_unknown_task_and_a_foreign_file_are_refused(ros, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    world, agent = ros.start("pong", task="tennis"), ros.start("predictor", model_path=str(notes))
    assert (world.process.wait(180), agent.process.wait(180)) == (2, 2)
    assert notes.read_text() == "mine"
