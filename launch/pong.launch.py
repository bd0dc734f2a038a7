"""The paddle game and the learner of local predictors that plays it."""

from launch import LaunchDescription

from selfreg_ros.nodes.launching import Argument, describe

ARGUMENTS = (
    Argument("task", str, "Tasks to play in turn: normal,two-balls,changed-walls or some of them."),
    Argument("rallies", int, "Rallies before the next task."),
    Argument("rate", float, "Steps a second; 0 is as fast as possible."),
    Argument("seed", int, "Seed of every random choice."),
    Argument("find_inputs", bool, "Let predictors and selectors find their own inputs."),
    Argument("model_path", str, "File that the predictors are loaded from and saved to."),
)


def generate_launch_description() -> LaunchDescription:
    return describe(
        ARGUMENTS,
        lambda launch: [
            *launch.node("selfreg_pong", "task", "rallies", "rate", "seed"),
            *launch.node("selfreg_predictor", "seed", "find_inputs", "model_path"),
        ],
    )
