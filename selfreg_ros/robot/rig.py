"""The sensor and the pilot wired to a simulated robot, in one process and without ROS."""

from selfreg_ros.robot.config import Robot
from selfreg_ros.robot.drive import MotionError
from selfreg_ros.robot.guards import TOUCHED
from selfreg_ros.robot.pilot import Pilot
from selfreg_ros.robot.simulator import SimulatedRobot
from selfreg_ros.robot.symbols import Sensor

LONGEST_STEP = 1200  # ticks; two minutes without an observation means that it will never come


class Rig:
    def __init__(self, robot: SimulatedRobot, settings: Robot) -> None:
        self.robot = robot
        self.pilot = Pilot(settings.body, settings.motion, clock=lambda: robot.time)
        self.sensor = Sensor(settings.body, settings.sensor)
        self.observation: list[int] | None = None

    def tick(self) -> None:
        scan = self.robot.tick()
        self.pilot.on_odom(self.robot.time, self.robot.odom)
        if scan is not None:
            self.pilot.on_scan(scan)
            self.observation = self.sensor.on_scan(scan) or self.observation
        if self.pilot.arrival is not None:
            self.observation = self.sensor.on_arrival(self.pilot.arrival) or self.observation
        self.robot.velocity = self.pilot.command()

    def start(self) -> int:
        """Start the robot as soon as it agrees, and return its first symbol."""
        for _ in range(LONGEST_STEP):
            self.tick()
            if (refusal := self.pilot.start()) is None:
                return self.next_symbol()
        raise MotionError(refusal)

    def step(self, action: int) -> int:
        """Carry out an action, and return the next symbol."""
        self.act(action)
        return self.next_symbol()

    def act(self, action: int) -> None:
        assert self.observation is not None
        self.pilot.on_action(self.observation[0], self.observation[1], action)

    def next_symbol(self) -> int:
        """Raises MotionError when the robot pauses instead."""
        last = self.observation
        for _ in range(LONGEST_STEP):
            self.tick()
            if self.observation is not None and self.observation is not last:
                return self.observation[2]
            if self.pilot.guards.paused:
                break
        raise MotionError(self.pilot.guards.reason() or TOUCHED)
