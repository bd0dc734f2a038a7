"""One local law: a predictor, and the selector that says where it holds (section 3.1)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from selfreg_ros.predictors.network import Regressor

SETTLED_AFTER = 20  # right predictions in a row, after which a law is not bent to fit other events
LARGEST_OUTPUT = 2.0**31  # keeps a wrong law from overflowing when it is chained


class Part:
    """A predictor or a selector: a regressor trained on some columns of its examples."""

    def __init__(
        self,
        rows: np.ndarray,
        targets: np.ndarray,
        columns: tuple[int, ...],
        make_regressor: Callable[[], Regressor],
    ) -> None:
        self.rows, self.targets = rows, targets
        self.columns = columns
        self._regressor = None
        if self.columns and (targets != targets[0]).any():
            width = len(self.columns)
            distinct = np.unique(np.hstack([rows[:, self.columns], targets]), axis=0).astype(float)
            self._regressor = make_regressor()
            self._regressor.fit(distinct[:, :width], distinct[:, width:])

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """The outputs (n, outputs) for rows (n, variables)."""
        if self._regressor is None:
            return np.repeat(self.targets[:1], len(rows), axis=0)
        outputs = self._regressor.predict(rows[:, self.columns].astype(float))
        return outputs.reshape(len(rows), -1)

    def rounded(self, rows: np.ndarray) -> np.ndarray:
        return np.rint(self(rows).clip(-LARGEST_OUTPUT, LARGEST_OUTPUT)).astype(np.int64)

    def error(self, rows: np.ndarray, targets: np.ndarray) -> float:
        """The share of the rows that it gets wrong."""
        return float((self.rounded(rows) != targets).any(axis=1).mean())


@dataclass(eq=False)
class Pair:
    number: int  # in order of appearance within its kind
    predictor: Part
    selector: Part
    n_examples: int = 0  # remembered transitions that are its own
    wins: int = 0  # real transitions that it was selected for and predicted
    streak: int = 0  # of those, how many since the predictor last learned
    lessons: int = 1  # times that the predictor has learned

    @property
    def settled(self) -> bool:
        return self.streak >= SETTLED_AFTER

    def relearn(self, predictor: Part) -> None:
        self.predictor = predictor
        self.streak = 0
        self.lessons += 1
