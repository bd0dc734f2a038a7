"""Passes velocity commands on, and stops the base when they cease."""

import math
from collections.abc import Callable

from selfreg_ros.robot.guards import HEARTBEAT_TIMEOUT

Velocity = tuple[float, float]  # m/s forward, rad/s to the left
STILL: Velocity = (0.0, 0.0)
BRAKING = 1.0  # seconds of zeros after a motion; then silence, to leave the base to others


class Watchdog:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._velocity = STILL
        self._heard = self._moved = clock()

    def feed(self, velocity: Velocity) -> None:
        self._velocity = velocity if all(map(math.isfinite, velocity)) else STILL
        self._heard = self._clock()

    def brake_again(self) -> None:
        """A base has just connected, and may still be running on an old command."""
        self._moved = self._clock()

    def output(self) -> Velocity | None:
        """What to send to the base now; None for nothing."""
        now = self._clock()
        if self._velocity != STILL:
            self._moved = now
            if now - self._heard > HEARTBEAT_TIMEOUT:
                self._velocity = STILL
        return self._velocity if now - self._moved < BRAKING else None
