"""A probe node and the processes under test. Tests get one from the `ros` fixture."""

import time
import uuid

import rclpy
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import Int32MultiArray

from selfreg_ros.nodes.contract import latched
from selfreg_ros.nodes.processes import NodeProcess, stop_all

DEADLINE = 180.0  # a cold numba cache on a busy machine


class Harness:
    def __init__(self, namespace=None):
        self.namespace = f"test_{uuid.uuid4().hex[:8]}" if namespace is None else namespace
        self.processes = []
        self._context = rclpy.Context()
        self._context.init()
        self.node = rclpy.create_node("probe", namespace=self.namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._publishers = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        stop_all(self.processes)
        for process in self.processes:
            print(f"--- {process.module}\n{process.output}")  # pytest shows it on failure
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()

    def start(self, module, *arguments, **parameters):
        """Run `python -m selfreg_ros.nodes.<module>`, with ROS arguments and parameters."""
        process = NodeProcess(
            f"selfreg_ros.nodes.{module}", self.namespace, *arguments, **parameters
        )
        self.processes.append(process)
        return process

    def listen(self, topic, kind=Int32MultiArray, qos=None):
        """A list that fills while the harness waits. Int32MultiArrays arrive as lists."""
        heard = []

        def keep(message):
            heard.append(list(message.data) if kind is Int32MultiArray else message)

        self.node.create_subscription(kind, topic, keep, qos or latched(10_000))
        return heard

    def publish(self, topic, message, qos=None):
        """Publish a message, or a list as an Int32MultiArray, once somebody subscribes."""
        if isinstance(message, list):
            message = Int32MultiArray(data=message)
        if topic not in self._publishers:
            publisher = self.node.create_publisher(type(message), topic, qos or latched(10))
            self._publishers[topic] = publisher
            self.wait_until(publisher.get_subscription_count, f"a subscriber to {topic}")
        self._publishers[topic].publish(message)

    def call(self, service, kind, **fields):
        client = self.node.create_client(kind, service)
        self.wait_until(client.service_is_ready, f"the service {service}")
        future = client.call_async(kind.Request(**fields))
        self.wait_until(future.done, f"an answer from {service}")
        self.node.destroy_client(client)
        return future.result()

    def wait_until(self, condition, what="the condition", deadline=DEADLINE):
        """Spin until `condition()` is true, and return its value. A crashed node fails at once."""
        end = time.monotonic() + deadline
        while not (value := condition()):
            assert time.monotonic() < end, f"timed out waiting for {what}"
            for process in self.processes:
                assert process.process.poll() != 1, f"{process.module} crashed:\n{process.output}"
            self._executor.spin_once(timeout_sec=0.02)
        return value

    def wait_for_log(self, process, text):
        self.wait_until(lambda: text in process.output, f"'{text}' from {process.module}")

    def spin_for(self, seconds):
        end = time.monotonic() + seconds
        self.wait_until(lambda: time.monotonic() >= end)
