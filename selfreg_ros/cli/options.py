"""Argument types and options that several commands share."""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from selfreg_ros.worlds import Environment

Number = TypeVar("Number", int, float)


def _bounded(
    kind: Callable[[str], Number], low: float, high: float, wanted: str
) -> Callable[[str], Number]:
    def parse(text: str) -> Number:
        try:
            if low <= (value := kind(text)) <= high:
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"expected {wanted}, not {text!r}")

    return parse


count = _bounded(int, 0, math.inf, "a whole number, 0 or more")
positive = _bounded(int, 1, math.inf, "a whole number, 1 or more")
share = _bounded(float, 0, 1, "a share from 0 to 1")
metres = _bounded(float, 1e-6, 1e6, "a length in metres")


def ending_in(*endings: str) -> Callable[[str], Path]:
    """Asking for the ending keeps a slip of the hand from replacing a file of another kind."""

    def parse(text: str) -> Path:
        if Path(text).suffix.lower() not in endings:
            raise argparse.ArgumentTypeError(f"{text!r} must end in {' or '.join(endings)}")
        return Path(text)

    return parse


figure_path = ending_in(".png", ".svg", ".pdf")


def add_world_options(parser: argparse.ArgumentParser) -> None:
    """What `simulator_from` reads, apart from `world` and `seed`."""
    from selfreg_ros.worlds.map_server import DEFAULT_CELL_SIZE

    add = parser.add_argument_group("the simulated world").add_argument
    add("--robot", action="store_true", help="see it as a wheeled robot: forward, left, right")
    add(
        "--cell-size",
        type=metres,
        default=DEFAULT_CELL_SIZE,
        metavar="M",
        help="side of a cell of a map_server map (default: %(default)s m)",
    )
    add("--noise", type=share, default=0.0, metavar="P", help="share of random observations")
    add("--slip", type=share, default=0.0, metavar="P", help="share of actions without effect")
    add("--kidnap-every", type=count, default=0, metavar="N", help="steps between kidnappings")
    add("--doors", type=count, default=0, metavar="N", help="turn N random walls into doors")
    add("--door-every", type=count, default=0, metavar="N", help="steps between door movements")
    add("--same-seed", action="store_true", help="start every Gymnasium episode from one seed")


def simulator_from(args: argparse.Namespace) -> Environment:
    from selfreg_ros.worlds import Disturbances, open_simulator

    return open_simulator(
        args.world,
        args.seed,
        robot=args.robot,
        cell_size=args.cell_size,
        doors=args.doors,
        disturbances=Disturbances(args.noise, args.slip, args.kidnap_every, args.door_every),
        same_seed=args.same_seed,
    )
