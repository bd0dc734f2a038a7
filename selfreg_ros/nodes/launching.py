"""What the launch files share. `ros2 launch` may run on a Python without numba: import little."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, RegisterEventHandler
from launch.event_handlers import OnProcessExit
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from selfreg_ros.errors import BAD_INPUT_EXIT, InputError
from selfreg_ros.share import share_dir

# Seconds before a dead node is started again; keeps a node that cannot start from spinning.
RESPAWN_DELAY = 0.5
# Python's own start-up answers Ctrl-C with a traceback, so it is held back until `entry` is ready.
_HOLD_CTRL_C = "env --block-signal=INT"
_TRUTH = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class Argument:
    """A launch argument. Left empty, it yields to the parameter file and the node's default."""

    name: str
    kind: type
    description: str
    default: str = ""

    def parse(self, text: str) -> Any:
        try:
            return _TRUTH[text.lower()] if self.kind is bool else self.kind(text)
        except (KeyError, ValueError):
            raise InputError(f"{self.name}:={text} is not a valid {self.kind.__name__}") from None


COMMON_ARGUMENTS = (
    Argument("namespace", str, "Namespace of every node and topic."),
    Argument("params_file", str, "YAML file of node parameters. Launch arguments override it."),
    Argument("respawn", bool, "Start a node again when it dies.", "true"),
    Argument("rviz", bool, "Open RViz with the shipped configuration.", "false"),
)
RATE = Argument("rate", float, "Most steps a second; 0 for no limit.")
LEARNER_ARGUMENTS = (
    Argument("seed", int, "Seed of every random choice."),
    Argument("model_path", str, "File that the model is loaded from and saved to."),
)
AGENT_ARGUMENTS = (
    *LEARNER_ARGUMENTS,
    Argument("patrol", bool, "Keep moving when there is nothing left to learn."),
    Argument("display", bool, "Publish markers for an RViz that runs elsewhere.", "false"),
)


class Launch:
    """The values of one launch's arguments, and the nodes made from them."""

    def __init__(self, values: dict[str, Any]) -> None:
        self.values = values
        self.params_files: list[str] = []
        if "params_file" in values:
            path = Path(values["params_file"]).expanduser()
            if not path.is_file():
                raise InputError(f"params_file: {path} is not a file")
            self.params_files.append(str(path))

    def node(self, executable: str, *arguments: str, **fixed: Any) -> list[Action]:
        """One of our nodes. The named launch arguments, where set, become its parameters."""
        given = {name: self.values[name] for name in arguments if name in self.values} | fixed
        typed = {name: ParameterValue(v, value_type=type(v)) for name, v in given.items()}
        node = Node(
            package="selfreg_ros",
            executable=executable,
            name=executable,
            exec_name=executable,
            prefix=None if self.values.get("launch-prefix") else _HOLD_CTRL_C,
            namespace=self.values.get("namespace"),
            parameters=[*self.params_files, *([typed] if typed else [])],
            output="screen",
            respawn=self.values["respawn"],
            respawn_delay=RESPAWN_DELAY,
        )

        def stop_on_bad_input(event: Any, _: LaunchContext) -> None:
            if event.returncode == BAD_INPUT_EXIT:  # an exception, so that launch itself fails
                raise InputError(f"{executable} refused its input")

        handler = OnProcessExit(target_action=node, on_exit=stop_on_bad_input)
        return [RegisterEventHandler(handler), node]

    def agent(self, **fixed: Any) -> list[Action]:
        """The three agent nodes and their display. Declare `AGENT_ARGUMENTS` with it."""
        shared = ("n_actions", "seed", "patrol")
        watched = self.values["rviz"] or self.values["display"]
        return [
            *self.node("selfreg_estimator", *shared, **fixed),
            *self.node("selfreg_learner", *shared, "model_path", **fixed),
            *self.node("selfreg_planner", *shared, **fixed),
            *(self.node("selfreg_display") if watched else []),
        ]

    def rviz(self) -> list[Action]:
        if not self.values["rviz"]:
            return []
        arguments = ["-d", str(share_dir() / "config" / "selfreg.rviz")]
        namespace = self.values.get("namespace")
        return [Node(package="rviz2", executable="rviz2", namespace=namespace, arguments=arguments)]


def describe(
    arguments: Sequence[Argument], nodes: Callable[[Launch], list[Action]]
) -> LaunchDescription:
    """Declare `arguments` and the common ones, then start `nodes(launch)` and RViz if asked."""
    declared = [*arguments, *COMMON_ARGUMENTS]

    def start(context: LaunchContext) -> list[Action]:
        texts = context.launch_configurations
        values = {a.name: a.parse(texts[a.name]) for a in declared if texts[a.name]}
        launch = Launch(values | {"launch-prefix": texts.get("launch-prefix")})
        return [*nodes(launch), *launch.rviz()]

    declarations = [
        DeclareLaunchArgument(a.name, default_value=a.default, description=a.description)
        for a in declared
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])
