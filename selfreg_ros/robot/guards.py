"""Every reason for the robot to stand still."""

import math
from collections.abc import Callable

from selfreg_ros.robot.config import MotionConfig

NOT_STARTED, PAUSED = "not started", "paused"
TOUCHED = "something is touching the robot"
FULLEST = 1.5  # a battery that reports more counts to 100, as a TurtleBot3 does
HEARTBEAT_TIMEOUT = 0.25  # seconds; leaves half of a 0.5 s stop for delivery and braking


class Guards:
    """A hold lasts while an input is missing. A pause lasts until a person starts the robot."""

    def __init__(self, config: MotionConfig, clock: Callable[[], float]) -> None:
        self.config, self._clock = config, clock
        self.paused: str | None = NOT_STARTED
        self._timeouts = {"scan": config.scan_timeout, "odom": config.odom_timeout}
        self._heard: dict[str, float] = {}
        self._troubles: dict[str, str] = {}
        self._refusals: dict[str, str] = {}
        self._full_charge = 1.0

    def expect_heartbeat(self, source: str) -> None:
        self._timeouts[source] = HEARTBEAT_TIMEOUT

    def heard(self, source: str) -> None:
        self._heard[source] = self._clock()

    def silent(self, source: str) -> bool:
        return self._clock() - self._heard.get(source, -math.inf) > self._timeouts[source]

    def set_trouble(self, source: str, trouble: str | None) -> None:
        """Hold for this reason, until it is withdrawn with None."""
        _set(self._troubles, source, trouble)

    def set_stop(self, pressed: bool) -> None:
        self._refuse("stop", "the stop input is on" if pressed else None)

    def set_battery(self, percentage: float, voltage: float) -> None:
        """Unmeasured values are NaN, which is never low."""
        if percentage > FULLEST:
            self._full_charge = 100.0
        share = percentage / self._full_charge
        low = share < self.config.low_battery or 0 < voltage < self.config.low_voltage
        self._refuse("battery", "the battery is low" if low else None)

    def _refuse(self, source: str, reason: str | None) -> None:
        _set(self._refusals, source, reason)
        self.paused = reason or self.paused

    def refusal(self) -> str | None:
        """Why the robot cannot be started now."""
        return next(iter(self._refusals.values()), None) or self.missing()

    def missing(self) -> str | None:
        silent = [source for source in self._timeouts if self.silent(source)]
        waiting = f"nothing from {', '.join(silent)}" if silent else None
        return next(iter(self._troubles.values()), waiting)

    def reason(self) -> str | None:
        """Why the robot must not move now, or None."""
        return self.paused or self.missing()


def _set(reasons: dict[str, str], source: str, reason: str | None) -> None:
    if reason is None:
        reasons.pop(source, None)
    else:
        reasons[source] = reason
