"""The smallest world and agent on the shared stepping code. `side` picks which one runs."""

import ctypes
from dataclasses import dataclass, field

from selfreg_ros.nodes.base import BaseNode, run
from selfreg_ros.nodes.parameters import declare_config
from selfreg_ros.nodes.stepping import AgentSide, WorldSide


@dataclass(frozen=True)
class Config:
    side: str
    rate: float = field(default=0.0, metadata={"help": "Steps a second.", "min": 0})
    extra: tuple[int, ...] = (7, 8)
    stuck: bool = False


class Toy(BaseNode):
    event_driven = True

    def __init__(self):
        super().__init__("toy")
        self.config = declare_config(self, Config)
        if self.config.side == "world":
            self.total = 0
            self.side = WorldSide(self, 10, self.add, rate=self.config.rate)
            self.add(0)
        else:
            self.side = AgentSide(self, lambda seen, continues: 2 * seen.symbol + continues)

    def add(self, action):
        self.total += action
        self.side.observe(self.total, self.config.extra)

    def waiting_for(self):
        return self.side.waiting_for()

    def close(self):
        print("closed")

    def destroy_node(self):
        if self.config.stuck:
            ctypes.PyDLL(None).pause()  # keeps Python's lock, as Fast DDS does when it hangs
        super().destroy_node()


if __name__ == "__main__":
    run(Toy)
