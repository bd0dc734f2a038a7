"""selfreg_world: the simulator, behind the same two topics as a real robot."""

from dataclasses import dataclass, field

import numpy as np
from geometry_msgs.msg import PointStamped
from std_msgs.msg import Float64MultiArray, Int32
from visualization_msgs.msg import MarkerArray

from selfreg_ros.nodes import markers
from selfreg_ros.nodes.base import TICK, BaseNode, run
from selfreg_ros.nodes.contract import N_ACTIONS, latched
from selfreg_ros.nodes.parameters import declare_config
from selfreg_ros.nodes.stepping import RATE, WorldSide
from selfreg_ros.nodes.tables import Chart
from selfreg_ros.report.placement import world_places
from selfreg_ros.worlds import Disturbances, Simulator, World, open_simulator
from selfreg_ros.worlds.map_server import DEFAULT_CELL_SIZE

WALL_COLOUR = (0.85, 0.85, 0.85, 1.0)


@dataclass(frozen=True)
class WorldConfig:
    world: str = field(
        default="maze-20x30", metadata={"help": "Generated or shipped world, file, or gym:ID."}
    )
    seed: int = field(default=0, metadata={"help": "Seed of the world and its noise.", "min": 0})
    rate: float = field(default=0.0, metadata=RATE)
    robot: bool = field(default=False, metadata={"help": "See it as a wheeled robot does."})
    cell_size: float = field(
        default=DEFAULT_CELL_SIZE, metadata={"help": "Metres a cell of a map_server map.", "min": 0}
    )
    noise: float = field(
        default=0.0, metadata={"help": "Share of random observations.", "min": 0, "max": 1}
    )
    slip: float = field(
        default=0.0, metadata={"help": "Share of actions without effect.", "min": 0, "max": 1}
    )
    kidnap_every: int = field(
        default=0, metadata={"help": "Steps between kidnappings; 0 for never.", "min": 0}
    )
    doors: int = field(default=0, metadata={"help": "Walls turned into doors.", "min": 0})
    door_every: int = field(
        default=0, metadata={"help": "Steps between door movements; 0 for never.", "min": 0}
    )
    same_seed: bool = field(
        default=False, metadata={"help": "Start every Gymnasium episode from one seed."}
    )


class WorldNode(BaseNode):
    event_driven = True

    def __init__(self) -> None:
        super().__init__("selfreg_world")
        config = declare_config(self, WorldConfig)
        self._simulator = simulator = open_simulator(
            config.world,
            config.seed,
            robot=config.robot,
            cell_size=config.cell_size,
            doors=config.doors,
            disturbances=Disturbances(
                config.noise, config.slip, config.kidnap_every, config.door_every
            ),
            same_seed=config.same_seed,
        )
        if isinstance(simulator, Simulator):
            if simulator.world.note:
                self.get_logger().info(simulator.world.note)
            if (places := world_places(simulator.world)) is not None:
                TruthPublisher(self, simulator, places)
        self.create_publisher(Int32, N_ACTIONS, latched()).publish(Int32(data=simulator.n_actions))
        self._side = WorldSide(self, simulator.n_actions, self._execute, rate=config.rate)
        self._side.observe(simulator.symbol)

    def waiting_for(self) -> str | None:
        return self._side.waiting_for()

    def _execute(self, action: int) -> None:
        episode = self._simulator.episode
        symbol = self._simulator.step(action)
        if self._simulator.episode != episode:
            self._side.new_episode()
        self._side.observe(symbol)


class TruthPublisher:
    """What only displays and scoring may read. One cell is drawn one metre wide."""

    def __init__(self, node: BaseNode, simulator: Simulator, places: np.ndarray) -> None:
        self._node, self._simulator, self._places = node, simulator, places
        self._charted: World | None = None
        self._drawn: World | None = None
        self._position = node.create_publisher(PointStamped, "true_position", latched())
        self._chart = node.create_publisher(Float64MultiArray, "true_graph", latched())
        self._walls = node.create_publisher(MarkerArray, "world_markers", latched())
        node.while_heard(self._position, TICK, self._publish_position)
        node.while_heard(self._chart, TICK, self._publish_chart)
        node.while_heard(self._walls, TICK, self._publish_walls)

    def _publish_position(self) -> None:
        message = PointStamped()
        message.header.frame_id = markers.FRAME
        message.header.stamp = self._node.get_clock().now().to_msg()
        message.point.x, message.point.y = self._places[self._simulator.state].tolist()
        self._position.publish(message)

    def _publish_chart(self) -> None:
        if (world := self._simulator.world) is not self._charted:
            self._charted, none = world, np.zeros(world.n_states)
            ids = np.arange(world.n_states)
            chart = Chart(ids, world.symbols, none, none, self._places, world.successors)
            self._chart.publish(chart.pack())

    def _publish_walls(self) -> None:
        if (world := self._simulator.world) is not self._drawn and world.grid is not None:
            self._drawn = world
            walls = markers.segments("walls", world.grid.wall_segments(), 0.08, WALL_COLOUR)
            self._walls.publish(MarkerArray(markers=[walls]))


def main() -> None:
    run(WorldNode)


if __name__ == "__main__":
    main()
