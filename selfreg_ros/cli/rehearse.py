"""Rehearse a robot in IR-SIM: learn a maze or a room, then return to a named place."""

import argparse
import json
from dataclasses import asdict

from selfreg_ros.cli.options import count, positive
from selfreg_ros.robot.config import Robot, SimulationConfig
from selfreg_ros.robot.presets import load_robot


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, usual = parser.add_argument, SimulationConfig()
    add("world", nargs="?", default=usual.world, help="'room', or a maze (default: %(default)s)")
    add("--robot", metavar="NAME", help="turtlebot3, turtlebot4, or a robot's parameter file")
    add("--seed", type=count, default=usual.seed, metavar="N")
    add("--laser-noise", type=float, default=usual.laser_noise, metavar="M", help="in metres")
    add("--drift", type=float, default=usual.drift, metavar="P", help="share of each motion")
    add("--max-steps", type=positive, metavar="N", help="stop learning after this many steps")
    add("--json", action="store_true", help="print the result as JSON")


def command(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    from selfreg_ros.experiments.robot import MAX_STEPS, rehearse

    config = SimulationConfig(args.world, args.seed, args.laser_noise, args.drift)
    settings = load_robot(args.robot) if args.robot else Robot()
    with tqdm(unit=" steps", disable=None, leave=False) as progress:
        result = rehearse(config, settings, args.max_steps or MAX_STEPS, progress.update)
    if args.json:
        print(json.dumps(asdict(result)))
    else:
        ending = "done" if result.done_at else "not done"
        print(f"{result.states} states and {ending} after {result.steps} steps")
        if result.wrong_symbols is not None:
            exact = f"exact from step {result.exact_at}" if result.exact_at else "not exact"
            print(f"model {exact}; {result.wrong_symbols} wrong symbols")
        print(f"named place {'reached' if result.reached else 'not reached'}")
        print(f"{result.collisions} collisions in {result.minutes:g} minutes of the robot's time")
        if result.paused:
            print(f"the robot paused: {result.paused}")
    return int(bool(result.collisions or result.paused))
