"""The simulator and the three agent nodes."""

from launch import LaunchDescription

from selfreg_ros.nodes.launching import AGENT_ARGUMENTS, RATE, Argument, describe

WORLD_ARGUMENTS = (
    Argument("world", str, "Generated or shipped world, file, or gym:ID. Empty for maze-20x30."),
    RATE,
    Argument("robot", bool, "See the world as a wheeled robot does."),
    Argument("cell_size", float, "Metres a cell of a map_server map."),
    Argument("noise", float, "Share of observations that are random."),
    Argument("slip", float, "Share of actions that have no effect."),
    Argument("kidnap_every", int, "Steps between moves to a random place."),
    Argument("doors", int, "Number of walls turned into doors."),
    Argument("door_every", int, "Steps between door movements."),
    Argument("same_seed", bool, "Start every Gymnasium episode from one seed."),
)


def generate_launch_description() -> LaunchDescription:
    names = [argument.name for argument in WORLD_ARGUMENTS]
    return describe(
        [*WORLD_ARGUMENTS, *AGENT_ARGUMENTS],
        lambda launch: [*launch.node("selfreg_world", "seed", *names), *launch.agent()],
    )
