"""Gymnasium in both directions: its environments as our worlds, and our worlds as one of its."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from selfreg_ros.errors import InputError
from selfreg_ros.worlds.loading import load_world
from selfreg_ros.worlds.simulator import Disturbances, Simulator
from selfreg_ros.worlds.tables import MAX_SYMBOL
from selfreg_ros.worlds.world import WALL_BITS, World

ENVIRONMENT_ID = "selfreg_ros/World-v0"


def make_environment(name: str) -> gymnasium.Env:
    """`name` is an id, or `module:id` for an environment that a package registers."""
    if name.startswith("MiniGrid-"):
        name = f"minigrid:{name}"
    try:
        return gymnasium.make(name)
    except (gymnasium.error.Error, ImportError, ValueError, TypeError) as error:
        raise InputError(f"gym:{name}: {error}") from error


class GymSimulator:
    """A Gymnasium environment with discrete actions and observations. Rewards are ignored.

    A terminal state holds the agent for one more step, so that it learns that nothing leads out
    and stops coming back to try. With `same_seed`, generated layouts stay the same.
    """

    def __init__(self, env: gymnasium.Env, seed: int = 0, *, same_seed: bool = False) -> None:
        name = f"gym:{env.spec.id}" if env.spec else type(env.unwrapped).__name__
        if not isinstance(env.action_space, spaces.Discrete):
            raise InputError(f"{name}: its actions are not Discrete; wrap it in DiscretizeAction")
        if _is_continuous(env.observation_space):
            raise InputError(
                f"{name}: its observations are continuous; wrap it in DiscretizeObservation"
            )
        self.env = env
        self.n_actions = int(env.action_space.n)
        self.steps = self.episode = 0
        self._first_action = int(env.action_space.start)
        self._next_seed = seed if same_seed else None
        self._owners: dict[int, bytes] = {}
        self._steps_to_reset = 0  # counts down once the episode has ended
        self.symbol = self.symbol_of(env.reset(seed=seed)[0])

    def step(self, action: int) -> int:
        if not 0 <= action < self.n_actions:
            raise InputError(f"there is no action {action}: the world has {self.n_actions}")
        self.steps += 1
        if self._steps_to_reset:
            self._steps_to_reset -= 1
            if not self._steps_to_reset:
                self.episode += 1
                self.symbol = self.symbol_of(self.env.reset(seed=self._next_seed)[0])
        else:
            observation, _, terminated, truncated, _ = self.env.step(self._first_action + action)
            self._steps_to_reset = 2 if terminated else 1 if truncated else 0
            self.symbol = self.symbol_of(observation)
        return self.symbol

    def symbol_of(self, observation: Any) -> int:
        """A number stays itself. Anything else is hashed, so that a later run agrees."""
        space = self.env.observation_space
        if isinstance(space, spaces.Discrete) and space.n - 1 <= MAX_SYMBOL:
            return int(observation) - int(space.start)
        digest = hashlib.blake2b(_content(observation), digest_size=16).digest()
        symbol = int.from_bytes(digest, "little") & MAX_SYMBOL
        while self._owners.setdefault(symbol, digest) != digest:
            symbol = (symbol + 1) & MAX_SYMBOL
        return symbol


class WorldEnv(gymnasium.Env):
    """Any of our worlds. It gives no reward and never ends; `info` holds the true state."""

    def __init__(
        self,
        world: str | World = "maze-6x10",
        world_seed: int = 0,
        disturbances: Disturbances | None = None,
        **options: Any,
    ) -> None:
        self.world = world if isinstance(world, World) else load_world(world, world_seed, **options)
        self._disturbances = disturbances
        self.simulator = Simulator(self.world, 0, disturbances)
        with_doors = int(WALL_BITS.sum()) if self.world.n_doors else 0
        self.action_space = spaces.Discrete(self.world.n_actions)
        self.observation_space = spaces.Discrete(max(int(self.world.symbols.max()), with_doors) + 1)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, int]]:
        super().reset(seed=seed)
        seed = int(self.np_random.integers(2**31))
        self.simulator = Simulator(self.world, seed, self._disturbances)
        return self.simulator.symbol, {"state": self.simulator.state}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, int]]:
        return self.simulator.step(int(action)), 0.0, False, False, {"state": self.simulator.state}


def _is_continuous(space: spaces.Space) -> bool:
    if isinstance(space, spaces.Dict):
        return any(map(_is_continuous, space.values()))
    if isinstance(space, spaces.Tuple):
        return any(map(_is_continuous, space))
    return isinstance(space, spaces.Box) and np.issubdtype(space.dtype, np.floating)


def _content(observation: Any) -> bytes:
    if isinstance(observation, Mapping):
        observation = tuple(observation[key] for key in sorted(observation))
    if isinstance(observation, tuple):
        parts = map(_content, observation)
        return b"".join(len(part).to_bytes(8, "little") + part for part in parts)
    if isinstance(observation, str):
        return observation.encode()
    return np.asarray(observation, "<i8").tobytes()


gymnasium.register(ENVIRONMENT_ID, entry_point=f"{__name__}:WorldEnv")
