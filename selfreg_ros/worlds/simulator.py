"""Steps through a world, with the things that go wrong on a real robot."""

from __future__ import annotations

import random
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from selfreg_ros.errors import InputError
from selfreg_ros.worlds.world import World, reachable


@dataclass(frozen=True)
class Disturbances:
    noise: float = 0.0  # share of observations replaced by any of the world's symbols
    slip: float = 0.0  # share of actions that have no effect
    kidnap_every: int = 0  # steps between moves to a random place; 0 for never
    door_every: int = 0  # steps between openings or shuttings of a random door; 0 for never

    def __post_init__(self) -> None:
        for name in ("noise", "slip"):
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"{name} must be from 0 to 1, not {getattr(self, name)}")
        for name in ("kidnap_every", "door_every"):
            if getattr(self, name) < 0:
                raise InputError(f"{name} must be 0 or more, not {getattr(self, name)}")


class Environment(Protocol):
    """What drives an agent: our simulator, or a Gymnasium environment."""

    symbol: int  # what is seen now
    steps: int
    episode: int  # when a step has raised it, `symbol` is the first of a new episode
    n_actions: int

    def step(self, action: int) -> int: ...


class Simulator:
    """One endless episode in a world. The agent may be shown `symbol` and nothing else."""

    def __init__(
        self, world: World, seed: int = 0, disturbances: Disturbances | None = None
    ) -> None:
        self.world = world  # as the doors stand now
        self.disturbances = disturbances or Disturbances()
        if self.disturbances.door_every and not world.n_doors:
            raise InputError(f"{world.name}: door_every is set, but the world has no doors")
        self.n_actions = world.n_actions
        self.steps = self.episode = 0
        self.state = world.start
        self.visited = np.zeros(world.n_states, bool)
        self._random = random.Random(int(seed))
        self._alphabet: list[int] = np.unique(world.symbols).tolist()
        self._enter(world.start)

    def step(self, action: int) -> int:
        """Carry out an action and return the symbol seen after it."""
        if not 0 <= action < self.n_actions:
            raise InputError(f"there is no action {action}: the world has {self.n_actions}")
        self.steps += 1
        trouble = self.disturbances
        if not (trouble.slip and self._random.random() < trouble.slip):
            self.state = self.world.successors.item(self.state, action)
        if trouble.door_every and self.steps % trouble.door_every == 0:
            self.toggle_door(self._random.randrange(self.world.n_doors))
        if trouble.kidnap_every and self.steps % trouble.kidnap_every == 0:
            return self.kidnap()
        return self._enter(self.state)

    def kidnap(self, state: int | None = None) -> int:
        """Move the agent to `state`, or to any that it could walk to. Returns the symbol there."""
        if state is None:
            places = reachable(self.world.successors, self.state)
            state = int(places[self._random.randrange(len(places))])
        return self._enter(state)

    def toggle_door(self, door: int) -> int:
        """Open or shut a door. Returns the symbol seen afterwards."""
        self.world = self.world.with_door_toggled(door)
        return self._enter(self.state)

    def _enter(self, state: int) -> int:
        self.state = state
        self.visited[state] = True
        noise = self.disturbances.noise
        lies = noise and self._random.random() < noise
        self.symbol: int = (
            self._random.choice(self._alphabet) if lies else self.world.symbols.item(state)
        )
        return self.symbol
