"""The robot's nodes as real processes. The test stands in for the agent and watches cmd_vel."""

import math
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("rclpy")
pytest.importorskip("irsim")

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import BatteryState, Illuminance
from std_msgs.msg import Bool, Empty

from selfreg_ros.nodes.robot.trials import start_robot
from selfreg_ros.robot.config import FORWARD, LEFT

from ros_harness import Harness

ROOT = Path(__file__).parents[3]
TURTLEBOT4 = ("--params-file", str(ROOT / "config" / "turtlebot4.yaml"))
CORRIDOR = "+---+\n|   |\n+   +\n|   |\n+   +\n| S |\n+---+\n"
STALL = re.compile(r"\]: the \w+ made no progress")


class Stack:
    """A simulated TurtleBot4 with our three nodes, shared by the tests to save start-ups."""

    def __init__(self, ros, world):
        self.ros = ros
        self.commands = ros.listen("cmd_vel", TwistStamped, 1000)
        self.odoms = ros.listen("odom", Odometry, qos_profile_sensor_data)
        self.observations = ros.listen("observation")
        self.bridge = ros.start("robot.irsim_bridge", *TURTLEBOT4, world=world, speedup=4)
        self.nodes = {
            name: ros.start(f"robot.{name}", *TURTLEBOT4, boundary=1.0)
            for name in ("motion", "sensor", "watchdog")
        }
        self.stalls = 0

    def start(self):
        start_robot(self.ros)

    def moving(self):
        twist = self.commands[-1].twist if self.commands else Twist()
        return bool(twist.linear.x or twist.angular.z)

    def heading(self):
        q = self.odoms[-1].pose.pose.orientation
        return 2 * math.atan2(q.z, q.w)

    def act(self, action):
        last = self.observations[-1]
        self.ros.publish("action", [*last[:2], action])
        return last

    def answered(self, last):
        # A base that DDS matches late with a new watchdog does not obey, which rightly pauses.
        if len(STALL.findall(self.nodes["motion"].output)) > self.stalls:
            self.stalls += 1
            self.start()
        return self.observations[-1][:2] != last[:2]

    def after(self, last):
        self.ros.wait_until(lambda: self.answered(last), "an observation")
        return self.observations[-1]

    def begin_turn(self):
        """The probe too may be matched late, and miss whole turns."""
        while True:
            self.ros.spin_for(0.1)
            self.commands.clear()
            self.turned_from, last = self.heading(), self.act(LEFT)
            self.ros.wait_until(lambda last=last: self.moving() or self.answered(last), "a motion")
            if self.observations[-1] == last:
                return last

    def await_stop(self):
        self.ros.wait_until(lambda: not self.moving(), "a zero")
        self.ros.spin_for(0.4)
        self.ros.wait_until(lambda: not self.moving(), "a lasting zero")


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    world = tmp_path_factory.mktemp("robot") / "corridor.txt"
    world.write_text(CORRIDOR)
    with Harness() as ros:
        stack = Stack(ros, world)
        ros.wait_until(lambda: len(stack.odoms) > 20 and stack.commands, "the robot")
        assert not stack.moving() and not stack.observations
        stack.start()
        ros.wait_until(lambda: stack.observations, "the first observation")
        yield stack
        assert stack.bridge.stop() == 0
        assert " 0 collisions" in stack.bridge.output


def test_it_drives_a_cell_and_sees_the_boundary_as_a_wall(stack):
    episode = stack.observations[0][0]
    assert stack.observations == [[episode, 0, 0b1110]]
    assert stack.after(stack.act(FORWARD)) == [episode, 1, 0b1011]
    assert stack.after(stack.act(FORWARD)) == [episode, 2, 0b1011]


@pytest.mark.parametrize("name", ["sensor", "watchdog"])
def test_it_stops_when_a_helper_is_killed_and_then_finishes_the_turn_once(stack, name):
    last = stack.begin_turn()
    stack.nodes[name].kill()
    stack.await_stop()
    stack.nodes[name].start()
    assert stack.after(last)[:2] == [last[0], last[1] + 1]
    stack.ros.spin_for(0.1)
    assert (stack.heading() - stack.turned_from) % math.tau == pytest.approx(math.pi / 2, abs=0.3)


def test_a_killed_motion_node_stops_the_robot_and_repeats_no_action(stack):
    last = stack.begin_turn()
    stack.nodes["motion"].kill()
    stack.await_stop()
    stack.nodes["motion"].start()
    stack.start()
    stack.ros.wait_until(lambda: stack.observations[-1][0] != last[0], "a new episode")
    _, step, symbol = stack.observations[-1]
    assert step == 0
    assert symbol.bit_count() == 3  # the boundary has stayed where it was
    stack.commands.clear()
    stack.ros.spin_for(0.5)
    assert not any(command.twist.angular.z for command in stack.commands)


@pytest.mark.parametrize(
    ("topic", "bad", "good", "reason"),
    [
        ("stop", Bool(data=True), Bool(data=False), "the stop input is on"),
        (
            "battery_state",
            BatteryState(percentage=0.05),
            BatteryState(percentage=0.9),
            "the battery is low",
        ),
    ],
)
def test_stop_and_battery_pause_it_until_it_is_started(stack, topic, bad, good, reason):
    ros = stack.ros
    reports = ros.listen("/diagnostics", DiagnosticArray, 10)
    last = stack.begin_turn()

    def reported():
        ros.publish(topic, bad, qos_profile_sensor_data)
        return reports and reports[-1].status[0].message == reason

    ros.wait_until(reported, "the diagnostics")
    assert reports[-1].status[0].level == DiagnosticStatus.ERROR
    ros.wait_until(lambda: not stack.moving(), "a zero")
    assert ros.call("robot/start").message == reason

    def started():
        ros.publish(topic, good)
        return ros.call("robot/start").success

    ros.wait_until(started, "the start")
    assert stack.after(last)[1] == last[1] + 1


def test_the_dry_run_reports_without_a_way_to_move(stack):
    dry_run = stack.ros.start("robot.dry_run", *TURTLEBOT4)
    stack.ros.wait_for_log(dry_run, "yaw 90 deg")
    senders = stack.ros.node.get_publishers_info_by_topic(f"/{stack.ros.namespace}/cmd_vel")
    assert "selfreg_dry_run" not in {sender.node_name for sender in senders}
    assert dry_run.stop() == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_the_watchdog_leaves_a_zero(ros, number):
    commands = ros.listen("cmd_vel", Twist, 100)
    watchdog, go = ros.start("robot.watchdog"), Twist()
    go.linear.x = 0.2

    def passed_on():
        ros.publish("motion/command", go, qos_profile_sensor_data)
        return commands and commands[-1] == go

    ros.wait_until(passed_on, "the command")
    assert watchdog.stop(number) == 0
    ros.wait_until(lambda: commands[-1] == Twist(), "the last zero")


FAILS_ON_STOP = """
from selfreg_ros.nodes.robot import motion
motion.Pilot.on_stop = lambda *_: 1 / 0
motion.main()
"""


@pytest.mark.parametrize("ending", ["signal", "exception"])
def test_the_motion_node_leaves_a_zero_without_the_watchdog(ros, ending):
    commands = ros.listen("cmd_vel", Twist, 10)
    reports = ros.listen("/diagnostics", DiagnosticArray, 10)

    def connected():
        ours = [r.status[0] for r in reports if ros.namespace in r.status[0].name]
        return ours and ours[-1].values[-1].value == "1" and ros.node.count_publishers("cmd_vel")

    command = [sys.executable, "-c", FAILS_ON_STOP, "--ros-args", "-r", f"__ns:=/{ros.namespace}"]
    with subprocess.Popen(command) as process:
        try:
            ros.wait_until(connected, "a listener to cmd_vel")
            if ending == "signal":
                process.terminate()
            else:
                ros.publish("stop", Bool(data=True))
            ros.wait_until(lambda: commands and process.poll() is not None, "the last zero")
        finally:
            process.kill()
    assert (commands, process.returncode) == ([Twist()], int(ending == "exception"))


def test_the_wrong_cmd_vel_type_is_reported_and_refuses_the_start(ros):
    ros.listen("cmd_vel", TwistStamped, 10)
    reports = ros.listen("/diagnostics", DiagnosticArray, 10)
    ros.start("robot.motion")
    advice = "set enable_stamped_cmd_vel to true"
    ros.wait_until(lambda: any(advice in report.status[0].message for report in reports))
    assert not ros.call("robot/start").success


def test_the_sensor_node_in_the_manual(ros):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/own-robot.md").read_text(), re.S)[1]
    observations, beats = (
        ros.listen("observation"),
        ros.listen("sensor/alive", Empty, qos_profile_sensor_data),
    )
    command = [sys.executable, "-c", code, "--ros-args", "-r", f"__ns:=/{ros.namespace}"]
    with subprocess.Popen(command) as process:
        try:
            ros.publish("motion/arrival", [7, 3, 100, 0, 2700, 300, 900, 300])

            def answered():
                for seconds, lux in ((99, 0.0), (101, 500.0)):
                    light = Illuminance(illuminance=lux)
                    light.header.stamp.sec = seconds
                    ros.publish("light", light, 10)
                return observations and beats

            ros.wait_until(answered, "an observation")
        finally:
            process.kill()
    assert observations == [[7, 3, 0b11010]]
