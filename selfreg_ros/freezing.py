"""The agent's objects as JSON and arrays. Only the classes listed here are ever built."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from selfreg_ros.agent import Agent
from selfreg_ros.config import AgentConfig
from selfreg_ros.estimation.estimator import Estimator
from selfreg_ros.learning.chart import Chart
from selfreg_ros.learning.charted import Charted
from selfreg_ros.learning.examining import Examiner
from selfreg_ros.learning.folded import Folded, Form
from selfreg_ros.learning.geometry import Geometry
from selfreg_ros.learning.identity import Identities
from selfreg_ros.learning.laws import Laws
from selfreg_ros.learning.learner import Learner
from selfreg_ros.learning.log import Log
from selfreg_ros.learning.priors import Priors
from selfreg_ros.learning.probing import Prober
from selfreg_ros.learning.publisher import Publisher
from selfreg_ros.learning.rethinking import Rethinker
from selfreg_ros.learning.reviewing import Reviewer
from selfreg_ros.learning.rivals import Rivals, Trail
from selfreg_ros.learning.trials import Trials
from selfreg_ros.model.messages import Belief, Outlook
from selfreg_ros.model.model import Model
from selfreg_ros.planning.goals import GoalStatus
from selfreg_ros.planning.planner import Planner
from selfreg_ros.planning.rut import Rut

_OBJECTS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        Agent, AgentConfig, Charted, Estimator, Examiner, Folded, Geometry, Identities, Laws,
        Learner, Log, Model, Planner, Prober, Publisher, Rethinker, Reviewer, Rut, Trials,
    )
}  # fmt: skip
_RECORDS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (Belief, Chart, Form, GoalStatus, Outlook, Priors, Rivals, Trail)
}
_COLLECTIONS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "dict": dict}


class Freezer:
    """Attributes that start with an underscore are scratch space, and are left out."""

    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self._numbers: dict[int, int] = {}

    def freeze(self, value: Any) -> Any:
        kind = type(value).__name__
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, np.ndarray):
            name = f"state{len(self.arrays)}"
            self.arrays[name] = value
            return ["array", name]
        if isinstance(value, np.random.Generator):
            return ["random", value.bit_generator.state]
        if kind in _COLLECTIONS:
            return [kind, [self.freeze(v) for v in (value.items() if kind == "dict" else value)]]
        if kind in _RECORDS:
            return [kind, self._fields(value._asdict())]
        kind = next(
            (base.__name__ for base in type(value).__mro__ if base in _OBJECTS.values()), ""
        )
        if not kind:
            return value
        if id(value) in self._numbers:
            return ["same", self._numbers[id(value)]]
        self._numbers[id(value)] = len(self._numbers)
        return [kind, self._fields(vars(value))]

    def _fields(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self.freeze(v) for name, v in fields.items() if not name.startswith("_")}


class Thawer:
    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._arrays = arrays
        self._objects: list[Any] = []

    def thaw(self, frozen: Any) -> Any:
        if not isinstance(frozen, list):
            return frozen
        kind, content = frozen
        if kind == "array":
            return self._arrays[content]
        if kind == "same":
            return self._objects[content]
        if kind == "random":
            rng = np.random.default_rng(0)
            rng.bit_generator.state = content
            return rng
        if kind in _COLLECTIONS:
            return _COLLECTIONS[kind](map(self.thaw, content))
        if kind in _RECORDS:
            return _RECORDS[kind](**{name: self.thaw(v) for name, v in content.items()})
        self._objects.append(built := object.__new__(_OBJECTS[kind]))
        vars(built).update({name: self.thaw(value) for name, value in content.items()})
        return built
