import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2 or the ros-wheels extra")

import yaml
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Float64MultiArray, String
from visualization_msgs.msg import Marker, MarkerArray

from selfreg_ros.nodes.display import place
from selfreg_ros.nodes.tables import Chart, to_message
from selfreg_ros.share import share_dir
from selfreg_ros.worlds import load_world

WORLD = load_world("maze-3x4")
ROWS = np.arange(WORLD.n_states)
NOWHERE = np.full((WORLD.n_states, 2), np.nan)


def chart(places):
    return Chart(100 + ROWS, WORLD.symbols, ROWS == 1, ROWS < 3, places, WORLD.successors)


def points(marker):
    return [[point.x, point.y] for point in marker.points]


def test_true_positions_come_before_laws_and_laws_before_a_free_layout():
    by_laws = WORLD.positions[:, ::-1] + 5
    assert np.array_equal(place(chart(by_laws), chart(WORLD.positions)), WORLD.positions)
    assert np.array_equal(place(chart(by_laws), None), by_laws)
    free = place(chart(NOWHERE), None)
    assert np.isfinite(free).all()
    assert len(np.unique(free.round(2), axis=0)) == WORLD.n_states


def test_markers_appear_where_rviz_listens_and_a_click_becomes_a_goal(ros):
    config = yaml.safe_load((share_dir() / "config" / "selfreg.rviz").read_text())
    displays = config["Visualization Manager"]["Displays"]
    topics = {display["Name"]: display["Topic"]["Value"] for display in displays}
    display = ros.start("display")
    ros.wait_for_log(display, "ready")
    ros.spin_for(0.3)
    assert ros.node.count_subscribers("graph") == 0

    graphs = ros.listen(topics["Learned graph"], MarkerArray)
    live = ros.listen(topics["Belief and plan"], MarkerArray)
    goals = ros.listen("goal", String, qos=10)
    ros.publish("graph", Float64MultiArray(data=[1.0]))
    ros.wait_for_log(display, "dropped")
    ros.publish("graph", chart(WORLD.positions).pack())
    ros.publish("belief", to_message(np.array([[104, 0.9], [999, 0.1]])))
    ros.publish("plan", [104, 105])
    ros.publish("names", String(data='{"dock": 107}'))
    ros.wait_until(lambda: graphs and live and [m.action for m in live[-1].markers[1:]] == [0] * 3)

    drawn = {marker.ns: marker for marker in graphs[-1].markers + live[-1].markers}
    assert len(drawn) == len(graphs[-1].markers + live[-1].markers)
    assert len(drawn["transitions"].points) == 2 * len(
        {frozenset((s, t)) for s in ROWS for t in WORLD.successors[s] if s != t}
    )
    for name, rows in {"provisional": [1], "open_ends": [0, 1, 2], "belief": [4]}.items():
        assert points(drawn[name]) == WORLD.positions[rows].tolist()
    assert points(drawn["plan"]) == WORLD.positions[[4, 5]].tolist()
    assert (drawn["names"].type, drawn["names"].text) == (Marker.TEXT_VIEW_FACING, "dock")

    click = PoseStamped()
    click.pose.position.x, click.pose.position.y = (WORLD.positions[7] + 0.3).tolist()
    # Goals are not latched, so those sent before the probe is matched are lost.
    assert ros.wait_until(lambda: ros.publish("goal_pose", click) or goals)[0].data == "107"
