"""Starts nodes as real processes and watches them, for the demo, the benchmarks and the tests."""

import math
import time
from collections.abc import Callable
from typing import Any, TypeVar

import rclpy
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Int32MultiArray
from std_srvs.srv import Trigger

from selfreg_ros.nodes.base import BaseNode
from selfreg_ros.nodes.contract import latched
from selfreg_ros.nodes.processes import NodeProcess, stop_all
from selfreg_ros.nodes.transport import use_our_profile

AGENT_NODES = ("estimator", "learner", "planner")
BACKLOG = 10_000  # messages; a busy watcher must not miss any
_RETRY = 0.5  # seconds before an unanswered request is repeated
_POLL = 0.02  # seconds between looks at conditions that no message announces

Value = TypeVar("Value")
Self = TypeVar("Self", bound="Probe")


class NodeDied(RuntimeError):
    pass


class Probe:
    """A context manager: leaving it stops every process. Call `isolate` first."""

    def __init__(self, namespace: str = "") -> None:
        self.namespace = namespace
        self.processes: list[NodeProcess] = []
        self._clients: dict[str, Any] = {}
        use_our_profile()
        self._context = rclpy.Context()
        self._context.init(args=[])
        self.node = BaseNode("probe", namespace=namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        stop_all(self.processes)
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def start(self, module: str, /, *arguments: str, **parameters: Any) -> NodeProcess:
        """Run `python -m selfreg_ros.nodes.<module>`, with ROS arguments and parameters."""
        name = f"selfreg_ros.nodes.{module}"
        self.processes.append(NodeProcess(name, self.namespace, *arguments, **parameters))
        return self.processes[-1]

    def listen(self, topic: str, kind: type = Int32MultiArray, qos: Any = None) -> list[Any]:
        """A list that fills while the probe waits. Int32MultiArrays arrive as lists."""
        heard: list[Any] = []

        def keep(message: Any) -> None:
            heard.append(list(message.data) if kind is Int32MultiArray else message)

        self.node.create_subscription(kind, topic, keep, qos or latched(BACKLOG))
        return heard

    def call(self, service: str) -> Trigger.Response:
        """The first answer of a Trigger service, which may be asked more than once.

        DDS loses requests to a killed node that it still lists, and answers to a client that the
        node has yet to discover.
        """
        if service not in self._clients:
            self._clients[service] = self.node.create_client(Trigger, service)
        requests, due = [], 0.0

        def answered() -> list[Any]:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + _RETRY
                requests.append(self._clients[service].call_async(Trigger.Request()))
            return [request for request in requests if request.done()]

        return self.wait_until(answered, f"an answer from {service}")[0].result()

    def wait_until(
        self, condition: Callable[[], Value], what: str = "it", deadline: float = math.inf
    ) -> Value:
        """Spin until `condition()` is true, and return its value. Raises if a node crashes."""
        end = time.monotonic() + deadline
        while not (value := condition()):
            if time.monotonic() > end:
                raise TimeoutError(f"gave up waiting for {what}")
            for process in self.processes:
                if process.crashed:
                    raise NodeDied(f"{process.module} ended:\n{process.output}")
            self._executor.spin_once(timeout_sec=_POLL)
        return value

    def spin_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.wait_until(lambda: time.monotonic() >= end)
