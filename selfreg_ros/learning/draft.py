"""One account of the whole log: laws, a chart, and the state of each step."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from selfreg_ros.learning.chart import Chart
from selfreg_ros.learning.commit import STEP
from selfreg_ros.learning.cost import Cost, cost_of
from selfreg_ros.learning.laws import Laws
from selfreg_ros.learning.log import Log, Steps
from selfreg_ros.learning.rivals import Trail
from selfreg_ros.learning.runs import Timing, time_runs
from selfreg_ros.model.hmm import NO_STATE
from selfreg_ros.model.messages import Belief, Estimate
from selfreg_ros.model.model import Model
from selfreg_ros.model.rows import grown

NO_PATH = np.zeros(0, STEP)
LEAST_TIMED, TIMED_PER_STATE = 20_000, 100  # latest steps whose crossings of runs count


class Draft(ABC):
    def __init__(self, laws: Laws, chart: Chart, trail: Trail) -> None:
        self.laws, self.chart, self.trail = laws, chart, trail
        self.stale: list[int] = []  # states whose rows must be published again
        self.all_stale = True
        self.born = 0  # the first step of the log that it accounts for

    @abstractmethod
    def absorb(self, log: Log, estimate: Estimate, model: Model) -> bool:
        """Take in the log's latest step. Returns whether it was a surprise."""

    @abstractmethod
    def whereabouts(self, log: Log, estimate: Estimate) -> tuple[Belief, bool, np.ndarray]:
        """The belief, whether the agent is known, and the actions that would settle a doubt."""

    @property
    def path(self) -> np.ndarray:
        """The last committed step and the open ones after it, as the best rival has them."""
        return NO_PATH

    @property
    def novelty(self) -> float:
        return 0.1

    def full_trail(self, length: int) -> Trail:
        """With the open steps too."""
        path, trail = self.path[1:], Trail(*(column[:length] for column in self.trail))
        trail.states[length - len(path) :] = path["state"]
        trail.marks[length - len(path) :] = path["marks"]
        return trail

    def cost(self, log: Log, times: np.ndarray, gains: np.ndarray) -> Cost:
        trail = Trail(*(column[times] for column in self.full_trail(log.length)))
        return cost_of(self.chart, self.laws.priors, log.steps.picked(times), trail, gains)

    def timing(self, log: Log) -> Timing:
        """What the log's crossings say about the length of each run of look-alikes."""
        size = self.chart.size
        latest = slice(-max(LEAST_TIMED, TIMED_PER_STATE * size), None)
        return time_runs(
            self.chart.cells["symbol"][:size].copy(),
            self.chart.links["target"][:size].copy(),
            self.laws.priors,
            Steps(*(column[latest] for column in log.steps)),
            Trail(*(column[latest] for column in self.full_trail(log.length))),
        )

    def keep_steps(self, times: np.ndarray, old_length: int) -> None:
        """Follow the log, which has dropped all but these steps."""
        self.trail = Trail(*(column[times] for column in self.trail))
        self.born = int(np.searchsorted(times, self.born))

    def _extend_trail(self, length: int) -> None:
        known = len(self.trail.states)
        if length > known:
            self.trail = Trail(*(grown(column, length + 64) for column in self.trail))
            self.trail.states[known:] = NO_STATE


def blank_trail(length: int) -> Trail:
    return Trail(np.full(length, NO_STATE, np.int32), np.zeros(length, np.uint8))
