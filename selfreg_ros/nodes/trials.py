"""The measurements that need ROS. Benchmarks run each in a process of its own, and read JSON."""

import json
import random
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from std_msgs.msg import Bool, Int32
from visualization_msgs.msg import MarkerArray

from selfreg_ros.model.hmm import NO_ACTION
from selfreg_ros.nodes.contract import ACTION, OBSERVATION, latched
from selfreg_ros.nodes.probe import AGENT_NODES, Probe
from selfreg_ros.nodes.processes import NodeProcess, isolate, stop_all
from selfreg_ros.nodes.ring import HOPS
from selfreg_ros.storage import load_learner
from selfreg_ros.worlds import Simulator, is_exact, load_world, minimal

DEADLINE = 300.0  # seconds for any one wait; a ring that stands still this long has failed
WARM_STEPS = 50  # left out of a timing, so that it starts with all nodes matched
SPELL, SETTLING = 2.5, 0.5  # seconds of timing, and before it for listeners to be noticed
KILL_RATE = 500.0  # steps a second; leaves the watcher time to hear every message
AUTOSAVE_PERIOD = 0.5  # seconds; short, so that some kills fall in a save


def ring_speed(probe: Probe, steps: int, event_driven: bool) -> float:
    for hop in range(HOPS):
        probe.start("ring", "-r", f"__node:=ring_{hop}", hop=hop, event_driven=event_driven)
    return _steps_a_second(probe, steps)


def node_speed(probe: Probe, steps: int, world: str, seed: int) -> float:
    _start_nodes(probe, world, seed)
    return _steps_a_second(probe, steps)


def drawing_cost(probe: Probe, spells: int, world: str, seed: int) -> float:
    """The share of the steps that is lost while all that RViz shows has a listener.

    Spells with and without one take turns, since a machine's speed drifts by more than that.
    """
    probe.start("display")
    _start_nodes(probe, world, seed)
    counts = probe.listen("step_count", Int32)
    probe.wait_until(lambda: counts, "a start", DEADLINE)

    def rate() -> float:
        probe.spin_for(SETTLING)
        first, began = counts[-1].data, time.monotonic()
        probe.spin_for(SPELL)
        return (counts[-1].data - first) / (time.monotonic() - began)

    shares = []
    for _ in range(spells):
        alone = rate()
        listeners = [
            probe.node.create_subscription(MarkerArray, topic, lambda _: None, latched(), raw=True)
            for topic in ("markers", "live_markers", "world_markers")
        ]
        shares.append(1.0 - rate() / alone)
        for listener in listeners:
            probe.node.destroy_subscription(listener)
    return float(np.mean(shares))


def _start_nodes(probe: Probe, world: str, seed: int) -> None:
    """From an empty model."""
    n_actions = load_world(world, seed).n_actions
    for module in AGENT_NODES:
        probe.start(module, n_actions=n_actions, seed=seed, patrol=True)
    probe.wait_until(lambda: all("ready" in node.output for node in probe.processes))
    probe.start("world", world=world, seed=seed)


def _steps_a_second(probe: Probe, steps: int) -> float:
    counts = probe.listen("step_count", Int32)
    probe.wait_until(lambda: counts and counts[-1].data >= WARM_STEPS, "a start", DEADLINE)
    first, began = counts[-1].data, time.monotonic()
    probe.wait_until(lambda: counts[-1].data >= first + steps, "the last step", DEADLINE)
    return (counts[-1].data - first) / (time.monotonic() - began)


def survive_kills(
    probe: Probe, world: str, seed: int, victims: list[str], mean_gap: int
) -> dict[str, Any]:
    """`kill -9` and restart each victim in turn, about `mean_gap` steps apart, then audit."""
    rng = random.Random(seed)
    observations, actions = probe.listen(OBSERVATION), probe.listen(ACTION)
    done = probe.listen("done", Bool)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.npz")
        saving = {"learner": {"model_path": path, "autosave_period": AUTOSAVE_PERIOD}}
        nodes: dict[str, NodeProcess] = {
            module: probe.start(module, seed=seed, patrol=True, **saving.get(module, {}))
            for module in AGENT_NODES
        }
        nodes["world"] = probe.start("world", world=world, seed=seed, rate=KILL_RATE)

        def advance(steps: int) -> None:
            goal = len(observations) + steps
            probe.wait_until(lambda: len(observations) >= goal, "the run to go on", DEADLINE)

        pauses = []
        advance(1)
        for victim in victims:
            advance(rng.randrange(2 * mean_gap))
            time.sleep(rng.random() / KILL_RATE)  # anywhere within a step
            nodes[victim].kill()
            probe.spin_for(0.2)  # launch waits longer before it respawns
            began = time.monotonic()
            nodes[victim].start()
            advance(3)
            pauses.append(time.monotonic() - began)
        probe.wait_until(lambda: done and done[-1].data, "done", DEADLINE)
        codes = stop_all(list(nodes.values()))
        learner = load_learner(path)

    truth = load_world(world, seed)
    answers = {tuple(message) for message in actions}
    return {
        "kills": len(victims),
        "exact": is_exact(learner.model.graph(), minimal(truth)),
        "clean_exit": not any(codes),
        "steps_answered_twice": len(answers) - len({answer[:2] for answer in answers}),
        **_audit(*learner.experience(), observations, Simulator(truth)),
        "median_pause": float(np.median(pauses)),
    }


def _audit(
    actions: np.ndarray, symbols: np.ndarray, observations: list[list[int]], simulator: Simulator
) -> dict[str, int]:
    """Replay the learner's log. An action executed twice, or misreported, derails the replay."""
    wrong = 0
    for action, symbol in zip(actions.tolist(), symbols.tolist(), strict=True):
        starts = action == NO_ACTION  # a restarted world is back at its start
        seen = simulator.kidnap(simulator.world.start) if starts else simulator.step(action)
        wrong += seen != symbol
    last_steps = {episode: step for episode, step, _ in observations}
    # The very last observation may have been under way when the nodes were stopped.
    shown = sum(step + 1 for step in last_steps.values()) - 1
    breaks = int((actions == NO_ACTION).sum()) - len(last_steps)
    return {
        "steps": len(symbols),
        "steps_lost": max(shown - len(symbols), 0) + max(breaks, 0),
        "steps_misremembered": wrong,
    }


def main() -> None:
    known = ring_speed, node_speed, drawing_cost, survive_kills
    trials = {trial.__name__: trial for trial in known}
    options = json.loads(sys.argv[2])
    isolate()
    with Probe() as probe:
        print(json.dumps(trials[sys.argv[1]](probe, **options)))  # type: ignore[operator]


if __name__ == "__main__":
    main()
