"""The robot's nodes, for the launch files of a real and of a simulated robot."""

from launch import Action

from selfreg_ros.nodes.launching import AGENT_ARGUMENTS, Argument, Launch
from selfreg_ros.robot.config import N_ACTIONS
from selfreg_ros.robot.presets import robot_file

ROBOT_ARGUMENTS = (
    Argument("robot", str, "turtlebot3, turtlebot4, or the path of a robot's parameter file."),
    Argument("dry_run", bool, "Only show what the laser makes of its surroundings.", "false"),
    Argument("boundary", float, "Metres from the start, each way, that the robot stays within."),
    Argument("cell_size", float, "Metres in one step forward."),
    Argument("agent", bool, "Start the agent's nodes too; false if they run elsewhere.", "true"),
    Argument("watchdog", bool, "Start the watchdog too; false if it runs elsewhere.", "true"),
    Argument("sensor", bool, "Start the sensor node too; false to use your own.", "true"),
    *AGENT_ARGUMENTS,
)


def robot_node(launch: Launch, executable: str, *arguments: str, **fixed: object) -> list[Action]:
    """A node that reads the robot's file, beneath `params_file` and the arguments."""
    with_file = Launch(launch.values)
    if "robot" in launch.values:
        with_file.params_files.insert(0, str(robot_file(launch.values["robot"])))
    return with_file.node(executable, "boundary", "cell_size", *arguments, **fixed)


def robot_nodes(launch: Launch, **fixed: object) -> list[Action]:
    if launch.values["dry_run"]:
        return robot_node(launch, "selfreg_dry_run")
    return [
        *(robot_node(launch, "selfreg_watchdog", **fixed) if launch.values["watchdog"] else []),
        *robot_node(launch, "selfreg_motion", **fixed),
        *(robot_node(launch, "selfreg_sensor") if launch.values["sensor"] else []),
        *(launch.agent(n_actions=N_ACTIONS) if launch.values["agent"] else []),
    ]
