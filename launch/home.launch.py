"""A home, and the agent that learns its concepts and words."""

from launch import LaunchDescription

from selfreg_ros.nodes.launching import LEARNER_ARGUMENTS, RATE, Argument, describe

ARGUMENTS = (
    Argument("world", str, "A drawn home, or home-ROWSxCOLUMNS. Empty for the shipped one."),
    RATE,
    Argument("noise", float, "Share of wrong looks and words."),
    Argument("online", bool, "Form concepts while living. Otherwise wait for the first command."),
    Argument("hdp", bool, "Let an HDP-HMM find the states of the concept dynamics."),
    *LEARNER_ARGUMENTS,
)


def generate_launch_description() -> LaunchDescription:
    return describe(
        ARGUMENTS,
        lambda launch: [
            *launch.node("selfreg_home", "world", "rate", "noise", "seed"),
            *launch.node("selfreg_concepts", "seed", "online", "hdp", "model_path"),
        ],
    )
