"""The `observation` and `action` topics: `[episode, step, symbol, further integers...]`."""

import json
import secrets
from array import array
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import Int32MultiArray, String

from selfreg_ros.nodes.base import BaseNode

OBSERVATION, ACTION = "observation", "action"
N_ACTIONS = "n_actions"  # optional: a world may tell the agent, in place of the parameter
# Ended episodes whose late repeats are still recognised.
REMEMBERED_EPISODES = 1000


def latched(depth: int = 1) -> QoSProfile:
    """Reliable and transient-local, so that a late or restarted node gets the last messages."""
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE,
        durability=DurabilityPolicy.TRANSIENT_LOCAL,
    )


def fresh_number() -> int:
    """A number that an earlier run is very unlikely to have used, with room to count up from."""
    return secrets.randbelow(2**30)


class Message(NamedTuple):
    episode: int
    step: int
    symbol: int
    extra: tuple[int, ...] = ()

    @property
    def stamp(self) -> tuple[int, int]:
        return self.episode, self.step

    @classmethod
    def parse(cls, data: Sequence[int]) -> "Message":
        if len(data) < 3:
            raise ValueError(f"expected [episode, step, symbol], got {list(data)}")
        if data[1] < 0 or data[2] < 0:
            raise ValueError(f"step and symbol must not be negative, got {list(data[:3])}")
        return cls(data[0], data[1], data[2], tuple(data[3:]))


class Repeats:
    """Tells new messages from repeated and overtaken ones."""

    def __init__(self) -> None:
        self.latest: Message | None = None
        self._ended: deque[int] = deque(maxlen=REMEMBERED_EPISODES)

    def is_new(self, message: Message) -> bool:
        latest = self.latest
        if latest is not None and message.episode == latest.episode:
            if message.step <= latest.step:
                return False
        elif message.episode in self._ended:
            return False
        elif latest is not None:
            self._ended.append(latest.episode)
        self.latest = message
        return True


class IntPublisher:
    def __init__(self, node: BaseNode, topic: str, depth: int = 1) -> None:
        self.publisher = node.create_publisher(Int32MultiArray, topic, latched(depth))
        self._message = Int32MultiArray()  # making one costs more than sending it

    def send(self, head: Sequence[int], body: bytes = b"") -> None:
        """Publish `head`, followed by the int32 values in `body`."""
        data = array("i", head)
        data.frombytes(body)
        self._message.data = data
        self.publisher.publish(self._message)


def subscribe_ints(
    node: BaseNode, topic: str, callback: Callable[[array], None], depth: int = 10
) -> None:
    node.create_subscription(
        Int32MultiArray, topic, lambda message: callback(message.data), latched(depth)
    )


def subscribe(node: BaseNode, topic: str, callback: Callable[[Message], None]) -> None:
    """Pass on each well-formed message; log and drop the others."""

    def parse(data: array) -> None:
        try:
            message = Message.parse(data)
        except ValueError as error:
            node.drop(topic, error)
        else:
            callback(message)

    subscribe_ints(node, topic, parse)


def subscribe_observations(node: BaseNode, callback: Callable[[Message], None]) -> None:
    """Pass on each observation once."""
    repeats = Repeats()

    def filter_repeats(message: Message) -> None:
        if repeats.is_new(message):
            callback(message)
        elif message.step == 0 and message != repeats.latest:
            cause = f"episode {message.episode} has begun before; a restarted world needs a new one"
            node.drop(OBSERVATION, cause)

    subscribe(node, OBSERVATION, filter_repeats)


def subscribe_names(node: BaseNode, callback: Callable[[dict[str, int]], None]) -> None:
    """The learner's `names` topic: a JSON object of names and state ids."""

    def parse(message: String) -> None:
        try:
            names = {name: int(state) for name, state in dict(json.loads(message.data)).items()}
        except (TypeError, ValueError, OverflowError) as error:
            node.drop("names", error)
        else:
            callback(names)

    node.create_subscription(String, "names", parse, latched())
