"""The paddle game and the learner of local predictors that plays it."""

from launch import LaunchDescription

from selfreg_ros.nodes.launching import LEARNER_ARGUMENTS, RATE, Argument, describe

ARGUMENTS = (
    Argument("task", str, "Tasks to play in turn: normal,two-balls,changed-walls or some of them."),
    Argument("rallies", int, "Rallies before the next task."),
    RATE,
    Argument("find_inputs", bool, "Let predictors and selectors find their own inputs."),
    *LEARNER_ARGUMENTS,
)


def generate_launch_description() -> LaunchDescription:
    return describe(
        ARGUMENTS,
        lambda launch: [
            *launch.node("selfreg_pong", "task", "rallies", "rate", "seed"),
            *launch.node("selfreg_predictor", "seed", "find_inputs", "model_path"),
        ],
    )
