"""From action symbols to velocities: the robot's side of the step-by-step contract."""

import math
import secrets
import time
from collections import deque
from collections.abc import Callable
from typing import NoReturn

from selfreg_ros.errors import InputError
from selfreg_ros.robot.cells import Cells, Spot
from selfreg_ros.robot.config import FORWARD, LEFT, N_ACTIONS, RIGHT, BodyConfig, MotionConfig
from selfreg_ros.robot.drive import Drive, Motion, MotionError
from selfreg_ros.robot.geometry import Pose, wrap
from selfreg_ros.robot.guards import PAUSED, Guards
from selfreg_ros.robot.scan import Scan, View
from selfreg_ros.robot.symbols import BLIND_RETRIES, Arrival
from selfreg_ros.robot.watchdog import STILL, Velocity

OFF_CENTRE = 0.06  # metres, and
CROOKED = math.radians(5)  # beyond which a motion is followed by a correction
CORRECTIONS = 4  # before the robot gives up settling on a cell
TRAIL = 100  # odometry messages kept, to tell where a late scan was taken
IDLE = 1.0  # seconds of waiting, after which the robot checks its place before it moves
JUMP = 0.3  # metres or radians more than the base can do between two odometry messages
FASTEST_BASE = (1.0, 6.0)  # m/s and rad/s, teleoperation included
CARRIED = "the robot seems to have been carried; starting it will put the boundary around it here"


class Pilot:
    """Executes each action once. Motions aim at absolute spots, so resuming repeats nothing.

    Feed it scans, odometry and actions; send `command()` to the base and `arrival` to the sensor.
    """

    cells: Cells

    def __init__(
        self, body: BodyConfig, config: MotionConfig, clock: Callable[[], float] = time.monotonic
    ) -> None:
        if body.cell_size < 2 * (body.radius + config.margin):
            raise InputError(
                f"cell_size {body.cell_size} is too small for radius {body.radius} and margin "
                f"{config.margin}: it must be at least {2 * (body.radius + config.margin):.2f}"
            )
        self.body, self.config = body, config
        self.guards = Guards(config, clock)
        self.drive = Drive(config)
        self.arrival: Arrival | None = None
        self.has_cells = False
        self.spot = Spot()  # where the last arrival was
        self._goal: Spot | None = None  # where the action in hand ends
        self._same_episode = False
        self._scan_stamp = math.nan
        self._trail: deque[tuple[float, Pose]] = deque(maxlen=TRAIL)
        self._work: Motion[NoReturn] | None = None
        self._velocity = STILL

    def start(self, here: bool = False) -> str | None:
        """Start or go on; `here` lays out new cells and a new boundary. Returns any refusal."""
        refusal = self.guards.refusal()
        if refusal is None and (here or self.guards.paused):
            self.has_cells &= not here
            self.guards.paused, self._velocity, self._work = None, STILL, self._run()
        return refusal

    def pause(self, reason: str = PAUSED) -> None:
        self.guards.paused = reason

    def restore(self, packed_cells: list[float]) -> bool:
        """Take over the cells of a motion node that died, unless this one has been started."""
        if self._work is not None:
            return False
        self.cells, self.spot = Cells.unpack(self.body, self.config, packed_cells)
        self.has_cells = True
        return True

    def forget_hazards(self) -> None:
        if self.has_cells:
            self.cells.hazards.clear()

    def command(self) -> Velocity:
        if self.guards.reason():
            self._velocity = STILL
        return self._velocity

    @property
    def busy(self) -> bool:
        return self._goal is not None or not self._same_episode

    def on_stop(self, pressed: bool) -> None:
        """A stop on the way forward may be a cliff or something low: never go that way again."""
        going = self._goal is not None and self._goal.cell != self.spot.cell
        if pressed and going and not self.guards.paused:
            self.cells.hazards.add(self.spot.passage())
            self._goal = self.spot
        self.guards.set_stop(pressed)

    def on_action(self, episode: int, step: int, action: int) -> None:
        """Takes the answer to the latest arrival, once, and ignores all others."""
        if self.arrival is None or self.busy or (episode, step) != self.arrival[:2]:
            return
        if action == FORWARD:
            shut = self.arrival.limits[0] < self.body.cell_size
            self._goal = self.spot if shut else self.spot.ahead()
        elif action in (LEFT, RIGHT):
            self._goal = self.spot.turned(1 if action == LEFT else -1)
        else:
            raise ValueError(f"there is no action {action}; give the agent n_actions={N_ACTIONS}")

    def on_scan(self, scan: Scan) -> None:
        if scan.stamp == self._scan_stamp or not self._trail:  # a stuck driver repeats itself
            return
        self._scan_stamp = scan.stamp
        view, lag = View(scan, self.body), self.drive.stamp - scan.stamp
        trouble = None if view.usable else "the scan has almost no echoes"
        if abs(lag) > self.config.scan_timeout and not self.guards.silent("odom"):
            trouble = "scan and odom stamps are far apart; are the clocks in step?"
        self.guards.set_trouble("scan", trouble)
        if view.usable and abs(lag) <= self.config.scan_timeout:
            self.drive.view = view
            self.drive.view_odom = min(self._trail, key=lambda at: abs(at[0] - scan.stamp))[1]
            self.guards.heard("scan")

    def on_odom(self, stamp: float, pose: Pose) -> None:
        """Advances the motion in hand by one tick."""
        drive = self.drive
        if stamp == drive.stamp or not all(map(math.isfinite, pose)):
            return
        elapsed = min(max(stamp - drive.stamp, 0.0), self.config.odom_timeout)
        moved = drive.odom.distance(pose), abs(wrap(pose.yaw - drive.odom.yaw))
        most = (JUMP + top * elapsed for top in FASTEST_BASE)
        if self._trail and any(m > limit for m, limit in zip(moved, most, strict=True)):
            self._on_jump(pose)
        drive.odom, drive.stamp, drive.elapsed = pose, stamp, elapsed
        self._trail.append((stamp, pose))
        self.guards.heard("odom")
        self._velocity = STILL
        if self._work is not None and not self.guards.reason():
            try:
                self._velocity = next(self._work)
            except MotionError as error:
                self.pause(str(error))

    def _on_jump(self, pose: Pose) -> None:
        if self.has_cells:
            self.cells.frame = self.cells.frame.then(self.drive.odom).then(pose.inverse())
        self._trail.clear()
        self.pause(self.guards.paused or "the odometry jumped")

    def _run(self) -> Motion[NoReturn]:
        yield from self._find_place()
        while True:
            if self._goal is not None:
                yield from self._finish(self._goal)
            waited = 0.0
            while self._goal is None:
                yield STILL
                waited += self.drive.elapsed
            if waited > IDLE:
                yield from self._square_up()
            if self.cells.spot_at(self._pose()) != self.spot:
                raise MotionError("the robot was moved off its cell")

    def _find_place(self) -> Motion[None]:
        """After a start: go on with the step in hand, or begin an episode where the robot is."""
        yield from self.drive.rest()
        view, odom = self.drive.view, self.drive.view_odom
        if not (self.has_cells and self.cells.square_up(view, odom)):
            self.cells = Cells.laid_out(self.body, self.config, view, odom)
            self.has_cells, self._same_episode = True, False
        here = self.cells.spot_at(self._pose())
        if not self.cells.inside(here):
            raise MotionError("the robot is outside the boundary; bring it back or call start_here")
        if self.spot.passage() in self.cells.hazards and here.cell == self.spot.ahead().cell:
            here = self.spot  # back away from what stopped it, however near the next cell is
        if not self._same_episode or here not in (self.spot, self._goal):
            self._same_episode, self.spot, self._goal = False, here, here

    def _pose(self) -> Pose:
        return self.cells.frame.then(self.drive.odom)

    def _square_up(self) -> Motion[float]:
        since = yield from self.drive.rest()
        if not self.cells.square_up(self.drive.view, self.drive.view_odom):
            raise MotionError(CARRIED)
        return since

    def _finish(self, goal: Spot) -> Motion[None]:
        """Go to the goal, or back if the way is blocked, and announce the arrival."""
        for attempt in range(1 + CORRECTIONS):
            target = self.cells.frame.inverse().then(self.cells.pose_of(goal))
            if self.drive.odom.distance(target) > OFF_CENTRE:
                arrived = yield from self.drive.go(target, may_reverse=True)
                if not arrived and goal.cell != self.spot.cell:
                    self.cells.shut(self.spot)
                    goal = self._goal = self.spot
                    continue
            if abs(wrap(target.yaw - self.drive.odom.yaw)) > CROOKED / 2:
                yield from self.drive.turn(target.yaw)
            since = yield from self._square_up()
            error = self.cells.pose_of(goal).to(self._pose())
            slack = OFF_CENTRE * (2 if attempt else 1)  # better a little off than to fidget
            if math.hypot(error.x, error.y) <= slack and abs(error.yaw) <= CROOKED:
                return (yield from self._announce(goal, since))
        raise MotionError("the robot cannot reach the middle of a cell")

    def _announce(self, spot: Spot, since: float) -> Motion[None]:
        cells, drive, sides = self.cells, self.drive, [spot.turned(side) for side in range(4)]
        for _ in range(BLIND_RETRIES):
            if any(cells.in_doubt(side, drive.view, drive.view_odom) for side in sides):
                since = yield from drive.rest()
        limits = cells.limits(spot, drive.view, drive.view_odom)
        if self._same_episode and self.arrival is not None:
            self.arrival = Arrival(self.arrival.episode, self.arrival.step + 1, since, limits)
        else:
            # Random, so that no action kept from before a restart can pass for a new one.
            self.arrival = Arrival(secrets.randbits(31), 0, since, limits)
        self.spot, self._goal, self._same_episode = spot, None, True
