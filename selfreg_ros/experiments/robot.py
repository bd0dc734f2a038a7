"""A robot in IR-SIM learns a maze or a furnished room, then returns to a named place."""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace

import numpy as np

from selfreg_ros import Agent
from selfreg_ros.experiments import Bench, Result
from selfreg_ros.robot.config import FAR, N_ACTIONS, Robot, SimulationConfig
from selfreg_ros.robot.drive import MotionError
from selfreg_ros.robot.geometry import QUARTER, Pose
from selfreg_ros.robot.rig import Rig
from selfreg_ros.robot.scenes import make_scene
from selfreg_ros.robot.simulator import SimulatedRobot
from selfreg_ros.worlds import Scorer, Simulator, World, distances_from

TRIALS = 10
MAX_STEPS = 6000  # six hours of a real robot's time
ERRAND_STEPS = 300  # for each leg of the errand; several times the longest route
CASES = {
    "maze": SimulationConfig("maze-5x5"),
    "room": SimulationConfig("room"),
    "large": SimulationConfig("maze-10x10", drift=0.05),
}


@dataclass
class Rehearsal:
    steps: int = 0
    states: int = 0
    exact_at: int | None = None  # mazes only
    done_at: int | None = None
    wrong_symbols: int | None = None  # mazes only
    collisions: int = 0
    reached: bool = False  # by the simulator's true pose
    minutes: float = 0.0  # of the robot's time, the errand included
    paused: str | None = None  # why the robot gave up


class _Run:
    """The agent on the robot. In a maze, a perfect twin of the robot keeps the score."""

    def __init__(self, config: SimulationConfig, settings: Robot) -> None:
        scene = make_scene(config, settings.body)
        if scene.truth:  # the whole maze is scored, and its outer wall is boundary enough
            settings = settings._replace(motion=replace(settings.motion, boundary=FAR))
        self.cell_size = settings.body.cell_size
        self.robot = SimulatedRobot(scene, settings.body, config)
        self.rig = Rig(self.robot, settings)
        self.agent = Agent(n_actions=N_ACTIONS, seed=config.seed)
        self.twin = Simulator(scene.truth) if scene.truth else None
        self.result = Rehearsal(wrong_symbols=0 if self.twin else None)
        self._action = 0

    def learn(self, max_steps: int, on_step: Callable[[], object]) -> None:
        result, scorer = self.result, Scorer(self.twin) if self.twin else None
        self._action = self.agent.step(self.rig.start())
        while not self.agent.done and result.steps < max_steps:
            self._step()
            result.steps += 1
            if scorer and (scorer.due or self.agent.done or result.steps == max_steps):
                scorer.look(self.agent.graph())
                result.exact_at = scorer.exact_at
            on_step()
        result.done_at = result.steps if self.agent.done else None

    def run_errand(self) -> None:
        """Name this place, go as far from it as possible, and come back."""
        for _ in range(ERRAND_STEPS):
            if self.agent.status.known:
                break
            self._step()
        else:
            return
        self.agent.name_state("dock")
        dock = self.robot.true_pose
        left = self._go(self._farthest_state()) and not self._is_at(dock)
        self.result.reached = left and self._go("dock") and self._is_at(dock)

    def _step(self) -> None:
        symbol = self.rig.step(self._action)
        if self.twin and self.result.wrong_symbols is not None:
            self.result.wrong_symbols += int(symbol != self.twin.step(self._action))
        self._action = self.agent.step(symbol)

    def _go(self, goal: str | int) -> bool:
        self.agent.go_to(goal)
        for _ in range(ERRAND_STEPS):
            self._step()
            if self.agent.goal.state != "active":
                break
        return self.agent.goal.state == "reached"

    def _is_at(self, place: Pose) -> bool:
        error = place.to(self.robot.true_pose)
        return math.hypot(error.x, error.y) < self.cell_size / 4 and abs(error.yaw) < QUARTER / 4

    def _farthest_state(self) -> int:
        graph = self.agent.graph()
        rows = np.arange(len(graph.ids))[:, None]
        learned = World(graph.symbols, np.where(graph.successors < 0, rows, graph.successors))
        steps = distances_from(learned, graph.ids.tolist().index(self.agent.status.state))
        return int(graph.ids[np.where(np.isfinite(steps), steps, -1).argmax()])


def rehearse(
    config: SimulationConfig,
    settings: Robot,
    max_steps: int = MAX_STEPS,
    on_step: Callable[[], object] = lambda: None,
) -> Rehearsal:
    run = _Run(config, settings)
    try:
        run.learn(max_steps, on_step)
        run.run_errand()
    except MotionError as error:
        run.result.paused = str(error)
    return replace(
        run.result,
        states=run.agent.status.n_states,
        collisions=int(run.robot.collisions),
        minutes=round(run.robot.time / 60, 1),
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cases", nargs="+", choices=CASES, default=["maze", "room"])
    parser.add_argument("--max-steps", type=int, default=MAX_STEPS, metavar="N")


def trial(case: tuple[str, int], seed: int) -> Rehearsal:
    return rehearse(replace(CASES[case[0]], seed=seed), Robot(), case[1])


def benchmark(bench: Bench) -> Result:
    names = bench.options.cases
    results = bench.map(trial, [(name, bench.options.max_steps) for name in names])
    rows = [_row(CASES[name], runs) for name, runs in zip(names, results, strict=True)]
    details = {name: list(map(asdict, runs)) for name, runs in zip(names, results, strict=True)}
    return Result(rows=rows, data=details)


def _row(config: SimulationConfig, runs: list[Rehearsal]) -> dict[str, object]:
    def median(steps: list[int | None]) -> float | None:
        middle = float(np.median([math.inf if step is None else step for step in steps]))
        return middle if middle < math.inf else None

    scored = runs[0].wrong_symbols is not None
    return {
        "World": config.world,
        "Drift": config.drift,
        "Runs": len(runs),
        "Exact": sum(run.exact_at is not None for run in runs) if scored else None,
        "Exact at": median([run.exact_at for run in runs]),
        "Done at": median([run.done_at for run in runs]),
        "Place reached": sum(run.reached for run in runs),
        "Collisions": sum(run.collisions for run in runs),
        "Wrong symbols": sum(run.wrong_symbols or 0 for run in runs) if scored else None,
        "Pauses": sum(run.paused is not None for run in runs),
    }
