"""The topics on which a node reports."""

from typing import Any

from selfreg_ros.nodes.base import BaseNode
from selfreg_ros.nodes.contract import latched


class Readout:
    """A latched topic with one `data` field, published when its value changes."""

    def __init__(self, node: BaseNode, topic: str, kind: type, depth: int = 1) -> None:
        self.publisher = node.create_publisher(kind, topic, latched(depth))
        self._kind = kind
        self._value: Any = None

    def show(self, value: Any, *, even_unchanged: bool = False) -> None:
        if even_unchanged or value != self._value:
            self._value = value
            self.publisher.publish(self._kind(data=value))
