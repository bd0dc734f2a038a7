"""A rehearsal: the nodes of robot.launch.py, on a robot in IR-SIM. It waits for robot/start."""

from launch import Action, LaunchDescription
from launch.actions import SetEnvironmentVariable

from selfreg_ros.nodes.launching import Argument, Launch, describe
from selfreg_ros.nodes.robot.launching import ROBOT_ARGUMENTS, robot_node, robot_nodes

SIMULATION_ARGUMENTS = (
    Argument("world", str, "'room', or a maze: a family and size, a name or a file."),
    Argument("laser_noise", float, "Standard deviation of each range, in metres."),
    Argument("drift", float, "Odometry's error, as a share of each motion."),
    Argument("speedup", float, "Most simulated seconds a second."),
)


def generate_launch_description() -> LaunchDescription:
    def nodes(launch: Launch) -> list[Action]:
        # A rehearsal's cmd_vel must not reach a real robot, on this computer or on the network.
        launch.values.setdefault("namespace", "rehearsal")
        names = [argument.name for argument in SIMULATION_ARGUMENTS]
        return [
            SetEnvironmentVariable("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST"),
            SetEnvironmentVariable("ROS_STATIC_PEERS", ""),
            *robot_node(launch, "selfreg_irsim", "seed", *names),
            *robot_nodes(launch, use_sim_time=True),
        ]

    return describe([*SIMULATION_ARGUMENTS, *ROBOT_ARGUMENTS], nodes)
