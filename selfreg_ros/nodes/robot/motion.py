"""selfreg_motion: turns each action symbol into one guarded motion of the base."""

import math
import time
from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from nav_msgs.msg import Odometry
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool, Empty, Float64MultiArray

from selfreg_ros.nodes.base import BaseNode, run
from selfreg_ros.nodes.contract import ACTION, IntPublisher, Message, latched, subscribe
from selfreg_ros.nodes.robot import wiring
from selfreg_ros.nodes.robot.laser import subscribe_scans
from selfreg_ros.robot.cells import Cells
from selfreg_ros.robot.geometry import Pose
from selfreg_ros.robot.guards import NOT_STARTED, PAUSED, TOUCHED
from selfreg_ros.robot.pilot import Pilot
from selfreg_ros.robot.symbols import Arrival
from selfreg_ros.robot.watchdog import BRAKING, STILL

SENSOR, WATCHDOG = "the sensor node", "the watchdog"
DIAGNOSTICS_PERIOD = 1.0  # seconds, as diagnostic_updater has it


class MotionNode(BaseNode):
    event_driven = True

    def __init__(self) -> None:
        super().__init__("selfreg_motion")
        robot = wiring.declare_robot(self)
        self._pilot = Pilot(robot.body, robot.motion)
        self._sent = self._moved = -math.inf
        self._arrival: Arrival | None = None
        self._cells: Cells | None = None
        self._logged_pause: str | None = NOT_STARTED

        self._commands = wiring.VelocityPublisher(self, wiring.COMMAND, False, wiring.LATEST)
        # Only ever carries zero: at exit, and when the watchdog itself has died.
        self._base = wiring.VelocityPublisher(
            self, wiring.CMD_VEL, robot.body.enable_stamped_cmd_vel
        )
        self._arrivals = IntPublisher(self, wiring.ARRIVAL)
        self._keepsake = self.create_publisher(Float64MultiArray, wiring.CELLS, latched())
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)

        subscribe(self, ACTION, self._on_action)
        subscribe_scans(self, self._pilot.on_scan)
        self.create_subscription(Odometry, wiring.ODOM, self._on_odom, wiring.LATEST)
        self._watch_inputs()
        self._offer("robot/start", self._pilot.start)
        self._offer("robot/start_here", lambda: self._pilot.start(here=True))
        self._offer("robot/pause", self._pilot.pause)
        self._offer("robot/reopen", self._pilot.forget_hazards)
        self.every(wiring.PERIOD, self._check)
        self.every(DIAGNOSTICS_PERIOD, self._diagnose)

    def waiting_for(self) -> str | None:
        guards = self._pilot.guards
        if reason := guards.refusal():
            return f"the robot: {reason}"
        if guards.paused:
            return f"a call of '{self.resolve_service_name('robot/start')}': {guards.paused}"
        if self._pilot.busy or self._arrival is None:
            return f"room to turn: {TOUCHED}" if self._pilot.drive.boxed_in else None
        topic = self.resolve_topic_name(ACTION)
        return f"the agent: no answer to step {self._arrival.step} on '{topic}'"

    def close(self) -> None:
        self._commands.send(STILL)
        self._base.stop_for_good()

    def _watch_inputs(self) -> None:
        guards = self._pilot.guards
        for source, topic in ((SENSOR, wiring.SENSOR_ALIVE), (WATCHDOG, wiring.WATCHDOG_ALIVE)):
            guards.expect_heartbeat(source)
            self.create_subscription(Empty, topic, self._heartbeat_of(source), wiring.LATEST)
        guards.set_trouble(wiring.KEPT_CELLS, f"nothing from {WATCHDOG}")
        self.create_subscription(
            Float64MultiArray, wiring.KEPT_CELLS, self._on_kept_cells, latched()
        )
        self.create_subscription(BatteryState, "battery_state", self._on_battery, wiring.LATEST)
        # No single QoS hears every publisher, loses nothing and gets a stop latched earlier.
        for qos in (qos_profile_sensor_data, QoSProfile(depth=10), latched(10)):
            quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
            self.create_subscription(Bool, "stop", self._on_stop, qos, event_callbacks=quiet)

    def _heartbeat_of(self, source: str) -> Callable[[Empty], None]:
        return lambda _: self._pilot.guards.heard(source)

    def _offer(self, service: str, act: Callable[[], str | None]) -> None:
        def answer() -> tuple[bool, str]:
            refusal = act()
            self._drive()
            self._keep_cells()
            return refusal is None, refusal or ""

        self.offer(service, answer)

    def _on_action(self, action: Message) -> None:
        try:
            self._pilot.on_action(action.episode, action.step, action.symbol)
        except ValueError as error:
            self.drop(ACTION, error)

    def _on_odom(self, message: Odometry) -> None:
        at, q = message.pose.pose.position, message.pose.pose.orientation
        yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w**2 + q.x**2 - q.y**2 - q.z**2)
        self._pilot.on_odom(wiring.seconds(message.header.stamp), Pose(at.x, at.y, yaw))
        self._drive()
        if self._pilot.arrival is not self._arrival and self._pilot.arrival is not None:
            self._arrival = self._pilot.arrival
            self._arrivals.send(self._arrival.pack())
            self._keep_cells()
            if self._arrival.step == 0:
                where = "the same" if self._pilot.cells is self._cells else "a new"
                self.get_logger().info(f"episode {self._arrival.episode}, within {where} boundary")
                self._cells = self._pilot.cells

    def _on_stop(self, message: Bool) -> None:
        was_running = not self._pilot.guards.paused
        self._pilot.on_stop(message.data)
        if message.data and was_running:
            self._drive()
            self._keep_cells()

    def _on_battery(self, message: BatteryState) -> None:
        self._pilot.guards.set_battery(message.percentage, message.voltage)

    def _on_kept_cells(self, message: Float64MultiArray) -> None:
        self._pilot.guards.set_trouble(wiring.KEPT_CELLS, None)
        try:
            if message.data and self._pilot.restore(list(message.data)):
                self._cells = self._pilot.cells
        except ValueError as error:
            self.drop(wiring.KEPT_CELLS, error)

    def _keep_cells(self) -> None:
        if self._pilot.has_cells:
            self._keepsake.publish(Float64MultiArray(data=self._pilot.cells.pack(self._pilot.spot)))

    def _drive(self) -> None:
        velocity, self._sent = self._pilot.command(), time.monotonic()
        self._commands.send(velocity)
        if velocity != STILL:
            self._moved = self._sent
        elif self._pilot.guards.silent(WATCHDOG) and self._sent - self._moved < BRAKING:
            self._base.send(STILL)

    def _check(self) -> None:
        if time.monotonic() - self._sent > wiring.PERIOD:
            self._drive()
        if self._pilot.guards.paused != self._logged_pause:
            self._logged_pause = self._pilot.guards.paused
            self.get_logger().info(self._logged_pause or "started")

    def _diagnose(self) -> None:
        mismatch = self._base.mismatch()
        self._pilot.guards.set_trouble(wiring.CMD_VEL, mismatch)
        reason = self._pilot.guards.refusal() or self._pilot.guards.paused
        if reason is None and self._pilot.drive.boxed_in:
            reason = TOUCHED
        if reason is None:
            level = DiagnosticStatus.OK
        else:
            asked_for = reason in (NOT_STARTED, PAUSED)
            level = DiagnosticStatus.WARN if asked_for else DiagnosticStatus.ERROR
        values = {
            "step": self._arrival.step if self._arrival else "none",
            "cell": self._pilot.spot.cell,
            "hazards": len(self._pilot.cells.hazards) if self._pilot.has_cells else 0,
            "cmd_vel listeners": self._base.publisher.get_subscription_count(),
        }
        status = DiagnosticStatus(
            level=level,
            name=self.get_fully_qualified_name(),
            message=mismatch or reason or "running",
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)


def main() -> None:
    run(MotionNode)


if __name__ == "__main__":
    main()
