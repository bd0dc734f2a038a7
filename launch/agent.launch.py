"""The three agent nodes, for a robot or a simulator of your own."""

from launch import LaunchDescription

from selfreg_ros.nodes.launching import AGENT_ARGUMENTS, Argument, describe


def generate_launch_description() -> LaunchDescription:
    n_actions = Argument("n_actions", int, "Number of actions. Empty to wait for its topic.")
    return describe([n_actions, *AGENT_ARGUMENTS], lambda launch: launch.agent())
