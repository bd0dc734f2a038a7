"""selfreg_watchdog: passes the motion node's commands to the base, and zero when they cease."""

import time

from std_msgs.msg import Float64MultiArray

from selfreg_ros.nodes.base import BaseNode, run
from selfreg_ros.nodes.contract import latched
from selfreg_ros.nodes.robot import wiring
from selfreg_ros.robot.watchdog import STILL, Velocity, Watchdog


class WatchdogNode(BaseNode):
    event_driven = True

    def __init__(self) -> None:
        super().__init__("selfreg_watchdog")
        stamped = wiring.declare_robot(self).body.enable_stamped_cmd_vel
        self._watchdog = Watchdog(time.monotonic)
        self._base = wiring.VelocityPublisher(self, wiring.CMD_VEL, stamped)
        self._listeners = 0
        wiring.subscribe_velocity(self, wiring.COMMAND, False, self._pass_on)
        self.every(wiring.PERIOD, self._check)
        wiring.send_heartbeats(self, wiring.WATCHDOG_ALIVE)

        # Held for a motion node that restarts, so that a crash cannot move the boundary.
        kept = self.create_publisher(Float64MultiArray, wiring.KEPT_CELLS, latched())
        kept.publish(Float64MultiArray())
        self.create_subscription(
            Float64MultiArray, wiring.CELLS, lambda m: kept.publish(m), latched()
        )

    def close(self) -> None:
        self._base.stop_for_good()

    def _pass_on(self, velocity: Velocity) -> None:
        self._watchdog.feed(velocity)
        if (output := self._watchdog.output()) is not None:
            self._base.send(output)

    def _check(self) -> None:
        listeners = self._base.publisher.get_subscription_count()
        if listeners > self._listeners:
            self._watchdog.brake_again()
        self._listeners = listeners
        if self._watchdog.output() == STILL:
            self._base.send(STILL)


def main() -> None:
    run(WatchdogNode)


if __name__ == "__main__":
    main()
