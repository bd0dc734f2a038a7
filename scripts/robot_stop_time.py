"""kill -9 each of the robot's nodes in mid-move, and time the zero on cmd_vel."""

import argparse
import random
import time

from geometry_msgs.msg import Twist

from selfreg_ros.nodes.contract import IntPublisher
from selfreg_ros.nodes.probe import Probe
from selfreg_ros.nodes.processes import isolate
from selfreg_ros.nodes.robot.trials import start_robot
from selfreg_ros.robot.config import FORWARD, LEFT

LIMIT = 0.5  # seconds
PATIENCE = 60.0


def time_one_kill(probe, node, actions, observations, commands):
    def moving():
        return commands and commands[-1] != Twist()

    episode, step, symbol = observations[-1]
    actions.send([episode, step, LEFT if symbol & 1 else FORWARD])
    probe.wait_until(moving, "a motion", PATIENCE)
    probe.spin_for(random.uniform(0.1, 0.8))
    killed = time.monotonic()
    node.kill()
    probe.wait_until(lambda: not moving(), "a zero", PATIENCE)
    delay = time.monotonic() - killed
    node.start()
    start_robot(probe)
    probe.wait_until(lambda: observations[-1][:2] != [episode, step], "an observation", PATIENCE)
    return delay


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=5, help="for each node")
    kills = parser.parse_args().kills
    isolate()
    with Probe() as probe:
        observations, commands = probe.listen("observation"), probe.listen("cmd_vel", Twist, 100)
        actions = IntPublisher(probe.node, "action")
        probe.start("robot.irsim_bridge")
        nodes = {name: probe.start(f"robot.{name}") for name in ("motion", "sensor", "watchdog")}
        start_robot(probe)
        probe.wait_until(lambda: observations, "an observation", PATIENCE)
        longest = 0.0
        for name, node in nodes.items():
            delays = [
                time_one_kill(probe, node, actions, observations, commands) for _ in range(kills)
            ]
            print(f"{name}: zero after {min(delays):.2f} to {max(delays):.2f} s", flush=True)
            longest = max(longest, *delays)
    print(probe.processes[0].output.splitlines()[-1].partition(": ")[2])
    return int(longest > LIMIT)


if __name__ == "__main__":
    raise SystemExit(main())
