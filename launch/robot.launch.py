"""The agent on a differential-drive robot with a 2D laser. It waits for robot/start."""

from launch import Action, LaunchDescription
from launch_ros.actions import SetRemap

from selfreg_ros.nodes.launching import Argument, Launch, describe
from selfreg_ros.nodes.robot.launching import ROBOT_ARGUMENTS, robot_nodes

TOPICS = ("scan", "odom", "cmd_vel", "battery_state", "stop")


def generate_launch_description() -> LaunchDescription:
    def nodes(launch: Launch) -> list[Action]:
        remaps = [SetRemap(name, launch.values[name]) for name in TOPICS if name in launch.values]
        return [*remaps, *robot_nodes(launch)]

    topics = [Argument(name, str, f"The topic to use for {name}.") for name in TOPICS]
    return describe([*ROBOT_ARGUMENTS, *topics], nodes)
