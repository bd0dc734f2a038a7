"""The cells on the floor: where each lies, which passages are open, and the boundary.

This keeps the robot's steps repeatable. None of it reaches the agent except as walls.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from selfreg_ros.robot import squaring
from selfreg_ros.robot.config import BodyConfig, MotionConfig
from selfreg_ros.robot.geometry import QUARTER, Pose, wrap
from selfreg_ros.robot.scan import View

STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))
WALL_TRUST = 0.5  # at a new cell, walls and the match with the last cell count alike
SMALL_TURN = math.radians(4)  # walls farther off than this are furniture standing askew
SMALL_SHIFT = 0.06  # metres; walls farther from a cell edge than this do not fit the cells
PROVEN_FIT = 4  # cells found between two walls; fewer can fit by chance among furniture
CHANGED = 0.05  # share of a remembered view that is gone, beyond what noise explains
# A door that opens changes a quarter of a view. With more gone or new, the robot is elsewhere.
MOST_GONE, MOST_NEW = 0.35, 0.45
WORST_DRIFT = 0.2  # share of a motion, on a slippery floor
STAYS_OPEN = 0.5  # share of the margin at which an open passage shuts

Cell = tuple[int, int]


class Spot(NamedTuple):
    """A cell, and a heading in quarter turns to the left of the start's."""

    cell: Cell = (0, 0)
    heading: int = 0

    def turned(self, quarters: int) -> Spot:
        return Spot(self.cell, (self.heading + quarters) % 4)

    def ahead(self) -> Spot:
        dx, dy = STEPS[self.heading]
        return Spot((self.cell[0] + dx, self.cell[1] + dy), self.heading)

    def passage(self) -> tuple[int, int]:
        """Names the edge ahead, alike from both sides: twice its midpoint."""
        x, y = self.ahead().cell
        return self.cell[0] + x, self.cell[1] + y


class Cells:
    """A square grid whose origin is the start. `frame` places the odometry's frame in it."""

    def __init__(self, body: BodyConfig, config: MotionConfig, frame: Pose) -> None:
        self.body, self.config, self.frame = body, config, frame
        self.hazards: set[tuple[int, int]] = set()
        self._views: dict[Cell, squaring.Surfaces] = {}
        # The clearance at which each passage counts as open. It leans towards the last verdict,
        # so that a tight passage does not flicker with the noise.
        self._needed: dict[tuple[int, int], float] = {}
        self._squared_at = Pose()
        self._fitting = 0  # cells whose walls were found on cell edges
        self._fitting_along = np.zeros(2, int)  # the same, for each axis

    @classmethod
    def laid_out(cls, body: BodyConfig, config: MotionConfig, view: View, odom: Pose) -> Cells:
        """Cells around the robot, square to the walls, and between them where they fit."""
        seen = squaring.surfaces(view)
        turn = Pose(yaw=-(squaring.wall_angle(seen) or 0.0))
        pose = squaring.off_centre(seen.placed(turn), body.cell_size, True).then(turn)
        if not view.clearance(Pose(), pose.inverse()) > config.margin:
            pose = turn
        cells = cls(body, config, pose.then(odom.inverse()))
        cells._views[0, 0], cells._squared_at = seen.placed(pose), pose
        return cells

    def pose_of(self, spot: Spot) -> Pose:
        size = self.body.cell_size
        return Pose(spot.cell[0] * size, spot.cell[1] * size, wrap(spot.heading * QUARTER))

    def spot_at(self, pose: Pose) -> Spot:
        size = self.body.cell_size
        return Spot((round(pose.x / size), round(pose.y / size)), round(pose.yaw / QUARTER) % 4)

    def square_up(self, view: View, odom: Pose) -> bool:
        """Correct `frame` from a scan at rest. False if the robot is not where it should be."""
        guess = self.frame.then(odom)
        cell = self.spot_at(guess).cell
        known = self._nearest_viewed(cell)
        seen = squaring.surfaces(view)
        pose = squaring.match(seen, self._views[known], guess)
        gone = squaring.contradiction(view, self._views[known], pose)
        if gone > CHANGED:
            new = squaring.novelty(seen.placed(pose), self._views[known])
            if gone > MOST_GONE or new > MOST_NEW or self._beyond_drift(guess, pose):
                return False
            if known == cell:
                self._views[cell] = seen.placed(pose)
        if known != cell:
            pose = self._nudged_by_walls(seen, pose, self.pose_of(Spot(cell)))
            self._views[cell] = seen.placed(pose)
        self.frame, self._squared_at = pose.then(odom.inverse()), pose
        return True

    def _beyond_drift(self, guess: Pose, pose: Pose) -> bool:
        """Whether the odometry would have had to err by more than any does, since the last scan."""
        moved, error = self._squared_at.to(guess), guess.to(pose)
        distance = math.hypot(moved.x, moved.y)
        slid = math.hypot(error.x, error.y) > SMALL_SHIFT + WORST_DRIFT * distance
        return slid or abs(error.yaw) > SMALL_TURN + WORST_DRIFT * (abs(moved.yaw) + distance)

    def _nudged_by_walls(self, seen: squaring.Surfaces, pose: Pose, centre: Pose) -> Pose:
        """Matching alone would let errors add up from one new cell to the next.

        Round a corner, the last cell's view may share no wall with this one, and then all the
        drift stays. So walls that have proved to fit the cells overrule the match.
        """
        x, y, yaw = pose
        proven = (self._fitting_along >= PROVEN_FIT) & (2 * self._fitting_along > len(self._views))
        angle = squaring.wall_angle(seen.placed(Pose(yaw=yaw))) or 0.0
        if proven.any() and abs(angle) < SMALL_TURN + WORST_DRIFT * self.body.cell_size:
            yaw -= angle
        elif abs(angle) < SMALL_TURN:
            yaw -= WALL_TRUST * angle
        dx, dy = self._shift_to_walls(seen.placed(centre.to(Pose(x, y, yaw))), proven)
        return Pose(x + dx, y + dy, yaw)

    def _shift_to_walls(self, centred: squaring.Surfaces, proven: np.ndarray) -> list[float]:
        """All the way between two walls along a `proven` axis, and else part of a small way."""
        size = self.body.cell_size
        between = np.array(squaring.off_centre(centred, size, False)[:2])
        fits = (between != 0) & (abs(between) < SMALL_SHIFT)
        self._fitting += bool(fits.any())
        self._fitting_along += fits
        in_a_maze = 2 * self._fitting > len(self._views)
        shift = np.array(squaring.off_centre(centred, size, in_a_maze)[:2])
        nudge = np.where(abs(shift) < SMALL_SHIFT, WALL_TRUST * shift, 0.0)
        within_drift = (between != 0) & (abs(between) < WORST_DRIFT * size)
        return np.where(proven & within_drift, between, nudge).tolist()

    def cells_to_boundary(self, spot: Spot) -> int:
        """How many steps ahead keep the whole robot inside; negative when already outside."""
        room = max(self.config.boundary_towards(spot.heading) - self.body.radius, 0.0)
        dx, dy = STEPS[spot.heading]
        return int(room / self.body.cell_size + 1e-9) - (spot.cell[0] * dx + spot.cell[1] * dy)

    def inside(self, spot: Spot) -> bool:
        return all(self.cells_to_boundary(spot.turned(side)) >= 0 for side in range(4))

    def _way(self, spot: Spot, odom: Pose) -> tuple[Pose, Pose]:
        robot = self.frame.then(odom)
        return robot.to(self.pose_of(spot)), robot.to(self.pose_of(spot.ahead()))

    def in_doubt(self, spot: Spot, view: View, odom: Pose) -> bool:
        """Whether a lone echo or failed beams would shut the way ahead, so another scan is due."""
        start, end = self._way(spot, odom)
        one, two = (view.clearance(start, end, echoes) for echoes in (1, 2))
        if math.isnan(one):
            return view.in_field(start.bearing(end))
        return one <= self.config.margin < two

    def limits(self, spot: Spot, view: View, odom: Pose) -> tuple[float, ...]:
        """The distances ahead, left, behind and right at which the robot must take a wall to be."""
        steps = (self._steps_allowed(spot.turned(side), view, odom) for side in range(4))
        return tuple((n + 0.5) * self.body.cell_size for n in steps)

    def _steps_allowed(self, spot: Spot, view: View, odom: Pose) -> int:
        """Zero if the way ahead is shut, or else the steps left to the boundary."""
        passage, steps = spot.passage(), self.cells_to_boundary(spot)
        if steps <= 0 or passage in self.hazards:
            return 0
        margin = self.config.margin
        needed = self._needed.get(passage, margin)
        was_open = needed < margin
        # One echo is enough to shut a passage: a thin chair leg gives no more from a cell away.
        clearance = view.clearance(*self._way(spot, odom), echoes=2 if was_open else 1)
        if math.isnan(clearance):
            return 0
        if clearance > needed:
            self._needed[passage] = STAYS_OPEN * margin
            return steps
        if needed <= margin:
            self._needed[passage] = margin + max(clearance, 0.0)
        return 0

    def shut(self, spot: Spot) -> None:
        """The way ahead proved too tight, and stays shut until it is clearly free."""
        self._needed[spot.passage()] = (1 + STAYS_OPEN) * self.config.margin

    def _nearest_viewed(self, cell: Cell) -> Cell:
        return cell if cell in self._views else min(self._views, key=lambda c: math.dist(c, cell))

    def pack(self, spot: Spot) -> list[float]:
        """What a restarted node needs to keep the boundary, the hazards and its place."""
        cell = self._nearest_viewed(spot.cell)
        hazards = [value for passage in self.hazards for value in passage]
        head = [self.body.cell_size, *self.frame, *cell, spot.heading, len(hazards), *hazards]
        return [*map(float, head), *np.hstack(self._views[cell]).ravel().tolist()]

    @classmethod
    def unpack(
        cls, body: BodyConfig, config: MotionConfig, data: list[float]
    ) -> tuple[Cells, Spot]:
        if len(data) < 8 or data[0] != body.cell_size or not np.isfinite(data).all():
            raise ValueError("it does not describe cells of this size")
        cells, end = cls(body, config, Pose(*data[1:4])), 8 + int(data[7])
        spot = Spot((int(data[4]), int(data[5])), int(data[6]) % 4)
        cells.hazards = {(int(x), int(y)) for x, y in np.reshape(data[8:end], (-1, 2))}
        view = np.hsplit(np.reshape(data[end:], (-1, 4)), 2)
        cells._views[spot.cell] = squaring.Surfaces(*view)
        cells._squared_at = cells.pose_of(spot)
        return cells, spot
