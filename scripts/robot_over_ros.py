"""Learn a maze in IR-SIM through the ROS nodes, then return to a named place.

With --bad-network the agent's nodes run in a second network namespace, behind a link that loses
10% of its packets and is cut for 10 s. That needs Linux, iproute2 and user namespaces.
"""

import argparse
import json
import re
import tempfile
import time
from pathlib import Path

import numpy as np
from bad_network import BadLink, enter_private_network
from geometry_msgs.msg import Twist
from std_msgs.msg import Bool, Int32, String

from selfreg_ros import Agent
from selfreg_ros.nodes.probe import AGENT_NODES, Probe
from selfreg_ros.nodes.processes import NodeProcess, isolate
from selfreg_ros.nodes.robot.trials import start_robot
from selfreg_ros.robot.config import N_ACTIONS, BodyConfig, SimulationConfig
from selfreg_ros.robot.geometry import Pose
from selfreg_ros.robot.scenes import make_scene
from selfreg_ros.worlds import is_exact, minimal

LOSS, PARTITION, PARTITION_STEP = 0.1, 10.0, 50
PATIENCE = 120.0  # seconds without a step


class Trial:
    def __init__(self, probe, link, options, model_path):
        self.probe, self.link, self.model_path = probe, link, model_path
        self.observations, self.done = probe.listen("observation"), probe.listen("done", Bool)
        self.goals, self.states = probe.listen("goal_status", String), probe.listen("state", Int32)
        self.names = probe.node.create_publisher(String, "name_state", 10)
        self.targets = probe.node.create_publisher(String, "goal", 10)
        self.bridge = probe.start(
            "robot.irsim_bridge",
            *("--log-level", "selfreg_irsim:=debug"),
            world=options.world,
            seed=options.seed,
            speedup=options.speedup,
        )
        for name in ("motion", "sensor", "watchdog"):
            probe.start(f"robot.{name}", boundary=100.0)
        for name in AGENT_NODES:
            stored = {"model_path": model_path} if name == "learner" else {}
            module = f"selfreg_ros.nodes.{name}"
            kind = link.far_node if link else NodeProcess
            probe.processes.append(kind(module, n_actions=N_ACTIONS, seed=options.seed, **stored))

    def until(self, condition):
        while not condition():
            seen = len(self.observations)
            self.probe.wait_until(
                lambda seen=seen: condition() or len(self.observations) > seen, "a step", PATIENCE
            )
            if len(self.observations) % 100 == 0 and len(self.observations) > seen:
                print(f"step {len(self.observations)}", flush=True)

    def partition(self):
        """Whether the robot finished at most the step in hand, and stood still after that."""
        self.until(lambda: len(self.observations) >= PARTITION_STEP)
        self.link.cut = True
        steps = len(self.observations)
        commands = self.probe.listen("cmd_vel", Twist, 1000)
        self.probe.spin_for(PARTITION / 2)
        commands.clear()
        self.probe.spin_for(PARTITION / 2)
        self.link.cut = False
        return len(self.observations) <= steps + 1 and all(c == Twist() for c in commands)

    def graph(self):
        self.probe.call("save")
        return Agent.load(self.model_path).graph()

    def true_pose(self):
        self.probe.spin_for(5.0)  # lets the last motion and its messages finish
        return Pose(*map(float, re.findall(r"stopping at (.*)", self.bridge.output)[-1].split()))

    def go(self, goal):
        self.goals.clear()
        self.targets.publish(String(data=goal))
        self.until(lambda: any(json.loads(g.data)["state"] == "reached" for g in self.goals))
        return self.true_pose()

    def errand(self, graph):
        dock, here = self.true_pose(), self.states[-1].data
        self.names.publish(String(data="dock"))
        self.probe.spin_for(5.0)
        elsewhere = graph.ids[np.abs(graph.ids - here).argmax()]
        return dock.distance(self.go(str(elsewhere))), dock.distance(self.go("dock"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--world", default="maze-5x5")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--speedup", type=float, default=40.0)
    parser.add_argument("--bad-network", action="store_true")
    options = parser.parse_args()
    isolate()
    if options.bad_network:
        enter_private_network()
    link = BadLink(LOSS, options.seed) if options.bad_network else None
    truth = make_scene(SimulationConfig(options.world, options.seed), BodyConfig()).truth
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, Probe() as probe:
        trial = Trial(probe, link, options, Path(folder, "model.npz"))
        start_robot(probe)
        waited = trial.partition() if link else True
        trial.until(lambda: trial.done and trial.done[-1].data)
        print(f"done after {len(trial.observations)} steps, {time.monotonic() - began:.0f} s")
        graph = trial.graph()
        exact = is_exact(graph, minimal(truth))
        print(f"exact: {exact}", flush=True)
        away, back = trial.errand(graph)
        print(f"went {away:.2f} m from the dock, and came back to within {back:.2f} m")
        trial.bridge.stop()
        collisions = trial.bridge.output.count("collision at")
        print(f"collisions: {collisions}")
    if link:
        print(f"waited through the partition: {waited}; lost {link.lost} of {link.packets} packets")
    return int(not (exact and waited and back < 0.15 and collisions == 0))


if __name__ == "__main__":
    raise SystemExit(main())
