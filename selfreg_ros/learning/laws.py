"""The laws in force: those about words from `geometry`, and those about symbols from `walls`."""

from __future__ import annotations

import numpy as np

from selfreg_ros.learning.geometry import Geometry
from selfreg_ros.learning.log import (
    ARRIVED,
    CHANGED,
    SAME,
    Log,
)
from selfreg_ros.learning.priors import ACTION, MOTION, RULE, WITNESS, Priors
from selfreg_ros.learning.walls import MOST_TESTS, OVERTURNED, judge
from selfreg_ros.model.hmm import NO_ACTION
from selfreg_ros.model.rows import grown

LEAST_NOISE, LEAST_SLIP, MOST_NOISE = 0.005, 0.002, 0.45  # an estimate of 0 could never rise
LEAST_CHANGE = 0.12  # a real move is expected to change the symbol at least this often


class Laws:
    def __init__(
        self,
        n_actions: int,
        geometry: Geometry | None = None,
        noise: float = 0.0,
        slip: float = 0.0,
        bump: float = 0.0,
        firm: np.ndarray | None = None,
    ) -> None:
        self.geometry = geometry
        self.complete = False  # every action that moves has a law
        actions, motions = np.zeros(n_actions, ACTION), np.zeros((1, n_actions), MOTION)
        actions["undoer"] = NO_ACTION
        if geometry:
            actions["undoer"], actions["turns"] = geometry.undoers, geometry.turns
            motions = _motions(geometry)
        rules = np.zeros((0, n_actions), RULE)
        firm = np.zeros((0, n_actions), WITNESS) if firm is None else firm
        self.priors = Priors(
            rules, motions, actions, firm, bool(geometry), 0, noise, slip, bump, 0.3
        )

    @property
    def blocked(self) -> np.ndarray:
        return self.priors.rules["blocked"][: self.priors.n_symbols] > 0.5

    def set_levels(self, noise: float, slip: float) -> None:
        self.priors = self.priors._replace(
            noise=float(np.clip(noise, LEAST_NOISE, MOST_NOISE)),
            slip=float(np.clip(slip, LEAST_SLIP, MOST_NOISE)),
        )

    def follow(self, log: Log) -> int:
        """Judge the rules that the latest step bears on. Returns RESTATED, OVERTURNED or 0."""
        if log.n_symbols != self.priors.n_symbols:
            rules = grown(self.priors.rules, log.n_symbols)
            self.priors = self.priors._replace(rules=rules, n_symbols=log.n_symbols)
        return judge(self.priors, log.tallies, log.symbols[max(0, log.length - 2) : log.length])

    def refit(self, log: Log) -> int:
        """Judge every rule, with what all the others say about its action."""
        found, before = self.follow(log), self.blocked
        tallies = log.tallies[: log.n_symbols]
        same, tries = tallies[..., SAME], tallies[..., SAME] + tallies[..., CHANGED]
        actions, every = self.priors.actions, np.arange(log.n_symbols, dtype=np.int32)
        actions["moves"] = tallies[..., ARRIVED].sum(0)
        for _ in range(2 if before.any() else 3):
            blocked = self.blocked if self.priors.rules["sure"].any() else same == tries
            weights = ~blocked / np.maximum(1.0, tries / MOST_TESTS)
            sameness = ((same * weights).sum() + 1) / ((tries * weights).sum() + 3)
            sameness = max(sameness - self.priors.slip / 2, sameness / 2)
            idle, moving = ((side & (tries > 0)).sum(0) + 0.5 for side in (blocked, ~blocked))
            actions["idleness"] = np.log(idle / moving)
            ceiling = (1 - self.priors.noise) ** 4 - LEAST_CHANGE
            self.priors = self.priors._replace(
                sameness=max(LEAST_CHANGE, min(float(sameness), ceiling))
            )
            judge(self.priors, log.tallies, every)
        moving = np.flatnonzero((~self.blocked & (tries > 0)).any(0)).tolist()
        self.complete = bool(self.geometry and all(map(self.geometry.explains, moving)))
        return found | OVERTURNED * bool(((before != self.blocked) & (same > 0)).any())


def _motions(geometry: Geometry) -> np.ndarray:
    displacements = geometry.displacements()
    phases, n_actions, dimensions = displacements.shape
    keys = np.random.default_rng(0).integers(2**63, size=dimensions + phases)
    motions = np.zeros((phases, n_actions), MOTION)
    motions["phase"] = (np.arange(phases)[:, None] + geometry.turns) % phases
    turning = keys[dimensions + motions["phase"]] - keys[dimensions:, None]
    motions["shift"] = displacements @ keys[:dimensions] + turning
    return motions
