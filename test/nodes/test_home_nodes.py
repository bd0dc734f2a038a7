import pytest

pytest.importorskip("rclpy")

from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from selfreg_ros.concepts import ConceptAgent
from selfreg_ros.nodes.contract import latched
from selfreg_ros.worlds.home import Home
from selfreg_ros.worlds.home_plan import load_home


def test_the_nodes_learn_obey_draw_and_save(ros, tmp_path):
    actions, replies = ros.listen("action", qos=latched(5000)), ros.listen("reply", String)
    rooms, descriptions = ros.listen("true_room", String), ros.listen("description", String)
    drawings = ros.listen("world_markers", MarkerArray)
    agent = ros.start("concepts", model_path=str(tmp_path / "life"))
    world = ros.start("home", rate=0.0)
    ros.wait_until(lambda: actions and actions[-1][1] > 1500, "1,500 steps")

    alone, home, expected = ConceptAgent(6), Home(load_home("home")), []
    percept = home.sense()
    for _ in range(200):
        expected.append(alone.step(percept))
        percept = home.step(expected[-1])
    assert all(action == expected[step] for _, step, action in actions if step < 200)

    ros.publish("command", String(data="go attic"))
    ros.publish("command", String(data="drink kitchen"))
    ros.wait_until(lambda: len(replies) == 3, "three replies")
    refusal, *answers = (reply.data for reply in replies)
    assert refusal.startswith("I do not know the word 'attic'")
    assert answers == ["Starting: drink beverage kitchen.", "Done: drink beverage kitchen."]
    ros.wait_until(lambda: "kitchen" in [room.data for room in rooms], "the kitchen")
    ros.wait_until(lambda: any(text.data.endswith("drink beverage") for text in descriptions))

    ros.wait_until(lambda: drawings and "lounge" in [m.text for m in drawings[-1].markers], "names")
    floor = next(marker for marker in drawings[-1].markers if marker.ns == "floor")
    assert len(floor.points) == 70 and len({(c.r, c.g, c.b) for c in floor.colors}) >= 5

    assert world.stop() == 0
    ros.publish("observation", [1, 0, 5])
    ros.wait_for_log(agent, "dropped a message")
    assert agent.stop() == 0
    assert "kitchen" in ConceptAgent.load(tmp_path / "life").lexicon().meanings
