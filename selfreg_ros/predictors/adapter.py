"""What a task tells the learner about its observations."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Row = tuple[int, ...]


@dataclass(frozen=True)
class Inputs:
    """The variables that the predictors and the selectors of one kind read, by name."""

    predictor: tuple[str, ...]
    selector: tuple[str, ...]


class Adapter(ABC):
    """Presents a task as a body on a track, among objects that move by laws of their own.

    It says what can be sensed, and never what will happen. All objects share one set of
    predictors. Every method must also accept imagined objects, which may lie anywhere.
    """

    n_actions: int
    n_positions: int  # the body is at 0 to n_positions - 1
    variables: tuple[str, ...]  # of one object; the first is its place along the body's track
    sensors: tuple[str, ...] = ()  # what `sense` adds to each object
    body_sensors: tuple[str, ...] = ()  # what `feel` gives
    inputs: Mapping[str, Inputs] = {}  # by kind (world, action, reward); others find their own

    @abstractmethod
    def split(self, observation: Sequence[int]) -> tuple[int, Any, tuple[Row, ...]]:
        """The body's position, the setting (whatever else `sense` needs) and the objects.

        Objects keep their order from step to step.
        """

    def sense(self, setting: Any, objects: Sequence[Row]) -> Sequence[Row]:
        """For each object, its variables followed by its sensors."""
        return objects

    def feel(self, position: int) -> Row:
        """The body's sensors at a position."""
        return ()

    def ends(self, row: Row) -> bool:
        """Whether this is a sensed object's last step, so that its successor is a new object."""
        return False

    def attend(self, objects: Sequence[Row]) -> int:
        """Which object to go by when no reward is predicted."""
        return 0
