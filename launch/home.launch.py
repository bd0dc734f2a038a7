"""A home, and the agent that learns its concepts and words."""

from launch import LaunchDescription

from selfreg_ros.nodes.launching import Argument, describe

ARGUMENTS = (
    Argument("world", str, "A drawn home, or home-ROWSxCOLUMNS. Empty for the shipped one."),
    Argument("rate", float, "Steps a second; 0 is as fast as possible."),
    Argument("noise", float, "Share of wrong looks and words."),
    Argument("seed", int, "Seed of every random choice."),
    Argument("online", bool, "Form concepts while living. Otherwise wait for the first command."),
    Argument("hdp", bool, "Let an HDP-HMM find the states of the concept dynamics."),
    Argument("model_path", str, "File that the experience is loaded from and saved to."),
)


def generate_launch_description() -> LaunchDescription:
    return describe(
        ARGUMENTS,
        lambda launch: [
            *launch.node("selfreg_home", "world", "rate", "noise", "seed"),
            *launch.node("selfreg_concepts", "seed", "online", "hdp", "model_path"),
        ],
    )
