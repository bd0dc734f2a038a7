"""The robot's settings. Each field is a ROS parameter of the same name; lengths are in metres."""

import math
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from selfreg_ros.errors import InputError

N_ACTIONS = 3
FORWARD, LEFT, RIGHT = range(N_ACTIONS)
FAR = 1000.0  # metres; no indoor boundary is larger


def _setting(default: Any, text: str, low: float | None = None, high: float | None = None) -> Any:
    limits = {} if low is None else {"min": low, "max": high}
    return field(default=default, metadata={"help": text, **limits})


@dataclass(frozen=True)
class Settings:
    """Refuses any number outside its field's range."""

    def __post_init__(self) -> None:
        for setting in fields(self):
            if "min" in setting.metadata:
                low, high = setting.metadata["min"], setting.metadata["max"]
                value = getattr(self, setting.name)
                if not all(low <= v <= high for v in (value if _is_list(value) else [value])):
                    raise InputError(f"{setting.name} must be from {low} to {high}, not {value}")


def _is_list(value: Any) -> bool:
    return isinstance(value, tuple | list)


@dataclass(frozen=True)
class BodyConfig(Settings):
    """What all the robot's nodes must agree on."""

    cell_size: float = _setting(0.6, "Length of one step forward", 0.1, 3.0)
    radius: float = _setting(0.15, "Circle that holds the robot as it turns", 0.02, 1.5)
    laser_x: float = _setting(0.0, "Laser's offset forward of the turning centre", -1.5, 1.5)
    laser_y: float = _setting(0.0, "Laser's offset left of the turning centre", -1.5, 1.5)
    laser_yaw_deg: float = _setting(0.0, "Where the laser's zero angle points", -360.0, 360.0)
    laser_upside_down: bool = _setting(False, "The laser's angles run clockwise")
    zero_is_no_return: bool = _setting(False, "Read a range of 0.0 as open space, not as a failure")
    enable_stamped_cmd_vel: bool = _setting(False, "The base takes TwistStamped, not Twist")


@dataclass(frozen=True)
class SensorConfig(Settings):
    sectors_deg: tuple[float, ...] = _setting(
        (0.0, -90.0, 180.0, 90.0), "Directions to look in; the first is the lowest digit", -360, 360
    )
    sector_width_deg: float = _setting(20.0, "Width of each sector", 2.0, 180.0)
    bins_cells: tuple[float, ...] = _setting((1.0,), "Edges between range bins, in cells", 0.5, 100)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.sectors_deg or not self.bins_cells:
            raise InputError("sectors_deg and bins_cells each need at least one number")
        if list(self.bins_cells) != sorted(set(self.bins_cells)):
            raise InputError(f"bins_cells must rise, not {list(self.bins_cells)}")
        if len(self.sectors_deg) * math.log2(len(self.bins_cells) + 1) > 31:
            raise InputError("sectors_deg and bins_cells give symbols of more than 31 bits")


@dataclass(frozen=True)
class MotionConfig(Settings):
    max_speed: float = _setting(0.15, "Top speed, m/s", 0.02, 0.5)
    max_turn_speed: float = _setting(1.0, "Top turning speed, rad/s", 0.2, 2.0)
    margin: float = _setting(0.08, "Room around the robot that a passage must leave", 0.04, 1.0)
    boundary: float = _setting(3.0, "How far from the start the robot may go, each way", 0.0, FAR)
    boundary_ahead: float = _setting(FAR, "A nearer limit ahead of the start", 0.0, FAR)
    boundary_left: float = _setting(FAR, "A nearer limit left of the start", 0.0, FAR)
    boundary_behind: float = _setting(FAR, "A nearer limit behind the start", 0.0, FAR)
    boundary_right: float = _setting(FAR, "A nearer limit right of the start", 0.0, FAR)
    scan_timeout: float = _setting(0.5, "Seconds without a scan before stopping", 0.05, 2.0)
    odom_timeout: float = _setting(0.3, "Seconds without odometry before stopping", 0.05, 2.0)
    low_battery: float = _setting(0.15, "Pause below this share of a full charge", 0.0, 1.0)
    low_voltage: float = _setting(0.0, "Pause below this many volts", 0.0, 1000.0)

    def boundary_towards(self, quarters_left: int) -> float:
        sides = self.boundary_ahead, self.boundary_left, self.boundary_behind, self.boundary_right
        return min(self.boundary, sides[quarters_left])


class Robot(NamedTuple):
    """All the settings of one robot. Its parameter file holds their fields side by side."""

    body: BodyConfig = BodyConfig()
    sensor: SensorConfig = SensorConfig()
    motion: MotionConfig = MotionConfig()


@dataclass(frozen=True)
class SimulationConfig(Settings):
    world: str = _setting("maze-5x5", "'room', or a maze: a family and size, a name or a file")
    seed: int = _setting(0, "Seed of the world and of all noise", 0, 2**63 - 1)
    laser_noise: float = _setting(0.02, "Standard deviation of each range", 0.0, 0.5)
    drift: float = _setting(0.02, "Odometry's error, as a share of each motion", 0.0, 0.5)
    crooked_deg: float = _setting(10.0, "The start is turned by up to this much", 0.0, 180.0)
