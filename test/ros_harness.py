"""The probe, with ways to talk to nodes. Tests get one from the `ros` fixture."""

import uuid

from std_msgs.msg import Int32MultiArray

from selfreg_ros.nodes.contract import latched
from selfreg_ros.nodes.probe import Probe

DEADLINE = 180.0  # a cold numba cache on a busy machine


class Harness(Probe):
    def __init__(self, namespace=None):
        super().__init__(f"test_{uuid.uuid4().hex[:8]}" if namespace is None else namespace)
        self._publishers = {}

    def __exit__(self, *error):
        super().__exit__(*error)
        for process in self.processes:
            print(f"--- {process.module}\n{process.output}")  # pytest shows it on failure

    def publish(self, topic, message, qos=None):
        """Publish a message, or a list as an Int32MultiArray, once somebody subscribes."""
        if isinstance(message, list):
            message = Int32MultiArray(data=message)
        if topic not in self._publishers:
            publisher = self.node.create_publisher(type(message), topic, qos or latched(10))
            self._publishers[topic] = publisher
            self.wait_until(publisher.get_subscription_count, f"a subscriber to {topic}")
        self._publishers[topic].publish(message)

    def wait_until(self, condition, what="the condition", deadline=DEADLINE):
        return super().wait_until(condition, what, deadline)

    def wait_for_log(self, process, text):
        self.wait_until(lambda: text in process.output, f"'{text}' from {process.module}")
