"""One hop of an empty ring: the yardstick for the four nodes' speed."""

from dataclasses import dataclass

from std_msgs.msg import Int32

from selfreg_ros.nodes.base import TICK, BaseNode, run
from selfreg_ros.nodes.contract import IntPublisher, latched, subscribe_ints
from selfreg_ros.nodes.parameters import declare_config

HOPS = 4


@dataclass(frozen=True)
class RingConfig:
    hop: int
    event_driven: bool


class RingNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("ring")
        config = declare_config(self, RingConfig)
        self.event_driven = config.event_driven
        self._count = 0
        self._next = IntPublisher(self, f"hop_{(config.hop + 1) % HOPS}")
        subscribe_ints(self, f"hop_{config.hop}", self._pass_on)
        if config.hop == 0:
            counts = self.create_publisher(Int32, "step_count", latched())
            self.every(TICK, lambda: counts.publish(Int32(data=self._count)))
            self._next.send((0, 0, 0))

    def _pass_on(self, data: object) -> None:
        self._count += 1
        self._next.send((0, self._count, 0))


if __name__ == "__main__":
    run(RingNode)
