"""What the robot would make of a scan, in words, for checking its settings before it moves."""

import math

from selfreg_ros.robot import squaring
from selfreg_ros.robot.cells import Cells, Spot
from selfreg_ros.robot.config import Robot
from selfreg_ros.robot.geometry import Pose
from selfreg_ros.robot.scan import Scan, View
from selfreg_ros.robot.symbols import Sensor

SIDES = ("ahead", "left", "behind", "right")


def describe(scan: Scan, robot: Robot) -> str:
    body, view = robot.body, View(scan, robot.body)
    if not view.usable:
        return f"no symbol: only {len(view.points)} of {len(scan.ranges)} beams have a usable echo"
    cells, sensor = Cells(body, robot.motion, Pose()), Sensor(body, robot.sensor)
    limits = cells.limits(Spot(), view, Pose())
    ranges = sensor.ranges(view)
    sectors = zip(robot.sensor.sectors_deg, ranges, strict=True)
    clearances = (
        f"{side} {_metres(view.clearance(Pose(), cells.pose_of(Spot().turned(k).ahead())))} "
        + ("(open)" if limits[k] > body.cell_size else "(wall)")
        for k, side in enumerate(SIDES)
    )
    nearest, angle = view.distances.argmin(), squaring.wall_angle(squaring.surfaces(view))
    lines = {
        "symbol": sensor.symbol(sensor.ranges(view, limits)),
        "sectors": ", ".join(f"{degrees:g} deg {_metres(r)}" for degrees, r in sectors),
        "clearance": ", ".join(clearances),
        "nearest": f"{_metres(view.distances[nearest])} at "
        f"{math.degrees(view.bearings[nearest]):.0f} deg (0 is ahead, 90 is left)",
        "walls": "none straight" if angle is None else f"{math.degrees(angle):+.0f} deg off square",
        "mount": f"x {body.laser_x:g} m, y {body.laser_y:g} m, yaw {body.laser_yaw_deg:g} deg, "
        + ("upside down" if body.laser_upside_down else "upright"),
        "beams": f"{len(view.distances)} usable of {len(scan.ranges)}",
    }
    return "\n".join(f"{name:<10}{text}" for name, text in lines.items())


def _metres(length: float) -> str:
    return "blind" if math.isnan(length) else "free" if length == math.inf else f"{length:.2f} m"
