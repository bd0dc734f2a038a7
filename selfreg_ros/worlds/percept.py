"""What a robot in a home senses at one step, and the same as integers for a ROS message."""

from collections.abc import Sequence
from dataclasses import dataclass

from selfreg_ros.errors import InputError

MAX_NEEDS, MAX_LOOKS, MAX_BEACONS, MAX_CLOSENESS, MAX_SPEECH = 16, 256, 1024, 1000, 1000


@dataclass(frozen=True)
class Percept:
    """`reward`, `swallowed` and `speech` are about the step that has just been taken."""

    cell: int  # any number that names the spot where the robot stands
    closeness: tuple[int, ...]  # the place feature: a count for each reference point
    look: int = 0  # the number of the object seen here; "nothing" has a number too
    need: int = 0  # 0 when content
    reward: int = 0
    swallowed: bool = False
    speech: str = ""

    def __post_init__(self) -> None:
        for name, value, low, high in (
            ("cell", self.cell, 0, 2**31 - 1),
            ("look", self.look, 0, MAX_LOOKS - 1),
            ("need", self.need, 0, MAX_NEEDS - 1),
            ("reward", self.reward, -(2**31), 2**31 - 1),
            ("the number of reference points", len(self.closeness), 1, MAX_BEACONS),
            ("closeness", min(self.closeness, default=0), 0, MAX_CLOSENESS),
            ("the greatest closeness", max(self.closeness, default=0), 1, MAX_CLOSENESS),
            ("the length of speech", len(self.speech), 0, MAX_SPEECH),
        ):
            if not low <= value <= high or value % 1:
                raise InputError(f"{name} must be a whole number from {low} to {high}, not {value}")

    def pack(self) -> list[int]:
        """[cell, reward, need, look, swallowed, n, n closenesses, the speech's UTF-8 bytes]."""
        head = self.cell, self.reward, self.need, self.look, int(self.swallowed)
        return [*head, len(self.closeness), *self.closeness, *self.speech.encode()]

    @classmethod
    def unpack(cls, data: Sequence[int]) -> "Percept":
        if len(data) < 6 or not 0 <= data[5] <= len(data) - 6:
            raise InputError("expected cell, reward, need, look, swallowed, n and n closenesses")
        cell, reward, need, look, swallowed, n = data[:6]
        try:
            speech = bytes(list(data[6 + n :])).decode()
        except ValueError:
            raise InputError("the integers after the closenesses are not UTF-8 text") from None
        return cls(cell, tuple(data[6 : 6 + n]), look, need, reward, bool(swallowed), speech)
