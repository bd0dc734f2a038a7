"""What the estimator, learner and planner nodes share."""

import fcntl
import os
from contextlib import suppress
from dataclasses import dataclass, field

from std_msgs.msg import Int32

from selfreg_ros.config import AgentConfig
from selfreg_ros.nodes.base import BaseNode
from selfreg_ros.nodes.contract import N_ACTIONS, latched
from selfreg_ros.nodes.parameters import declare_config
from selfreg_ros.warming import warm_up


@dataclass(frozen=True)
class Identity:
    n_actions: int = field(
        default=0, metadata={"help": "Number of actions; 0 to wait for its topic.", "min": 0}
    )
    seed: int = field(default=0, metadata={"help": "Seed of the agent's choices.", "min": 0})


class AgentNode(BaseNode):
    """Declare any further parameters, then call `prepare`."""

    event_driven = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        identity = declare_config(self, Identity)
        self.n_actions, self.seed = identity.n_actions, identity.seed
        self.config = declare_config(self, AgentConfig)

    def prepare(self) -> None:
        """Compile, so that no step waits for it, and find out the number of actions."""

        def receive(message: Int32) -> None:
            if message.data > 0:
                self.n_actions = message.data
            else:
                self.drop(N_ACTIONS, f"{message.data} is not positive")

        _warm_up_in_turn()
        if not self.n_actions:
            subscription = self.create_subscription(Int32, N_ACTIONS, receive, latched())
            self.wait_until(lambda: self.n_actions, "the world, or the parameter n_actions")
            self.destroy_subscription(subscription)


def _warm_up_in_turn() -> None:
    """The nodes start together. One compiles, and the others load what it has cached."""
    folder = os.open(os.path.dirname(__file__), os.O_RDONLY)
    try:
        with suppress(OSError):  # NFS cannot lock a folder
            fcntl.flock(folder, fcntl.LOCK_EX)
        warm_up()
    finally:
        os.close(folder)
