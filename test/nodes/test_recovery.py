import pytest

pytest.importorskip("rclpy", reason="needs ROS 2 or the ros-wheels extra")

from selfreg_ros.experiments.ros_trials import run_ros_trial
from selfreg_ros.nodes import trials
from selfreg_ros.warming import warm_up


def test_each_node_can_be_killed_without_losing_or_repeating_a_step(ros):
    warm_up()
    victims = ["learner", "planner", "estimator", "world", "learner"]
    outcome = trials.survive_kills(ros, "maze-4x5", 3, victims, mean_gap=10)
    assert outcome["exact"] and outcome["clean_exit"]
    assert outcome["steps_answered_twice"] == outcome["steps_misremembered"] == 0
    assert outcome["steps_lost"] <= victims.count("world")  # a symbol may die with its world


def test_the_empty_ring_turns():
    assert run_ros_trial("ring_speed", steps=100, event_driven=True) > 0
