"""A node's model file: the `model_path` parameter, autosave and the `save` service."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path

from selfreg_ros.errors import InputError
from selfreg_ros.nodes.base import BaseNode
from selfreg_ros.nodes.parameters import declare_config


@dataclass(frozen=True)
class SavingConfig:
    model_path: str = field(
        default="", metadata={"help": "File that the model is loaded from and saved to."}
    )
    autosave_period: float = field(
        default=10.0, metadata={"help": "Seconds between saves of a changed model.", "min": 0.1}
    )


class ModelFile:
    """Load from `stored` if it is set, then call `keep`. Call `save_if_changed` on closing."""

    def __init__(self, node: BaseNode, check_writable: Callable[[Path], object]) -> None:
        self._node, self._config = node, declare_config(node, SavingConfig)
        self.path = self.stored = None
        if self._config.model_path:
            self.path = Path(self._config.model_path).expanduser()
            check_writable(self.path)
            if self.path.exists() and self.path.stat().st_size:
                self.stored = self.path

    def keep(self, write: Callable[[Path], object], version: Callable[[], Hashable]) -> None:
        """`version` changes whenever the model does."""
        self._write, self._version, self._saved = write, version, version()
        self._node.offer("save", self._save)
        self._node.every(self._config.autosave_period, self.save_if_changed)

    def save_if_changed(self) -> None:
        if self.path is not None and self._version() != self._saved:
            self._save()

    def _save(self) -> tuple[bool, str]:
        if self.path is None:
            return False, "the parameter 'model_path' is not set"
        try:
            self._write(self.path)
        except InputError as error:
            self._node.get_logger().error(str(error))
            return False, str(error)
        self._saved = self._version()
        return True, str(self.path)
