"""What the benchmarks of Hoshino's learner share: setting up a run, driving it, and scoring it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from selfreg_ros import Agent, AgentConfig
from selfreg_ros.worlds import Disturbances, Outcome, Simulator, load_world, minimal, run_agent
from selfreg_ros.worlds.equivalence import Matcher
from selfreg_ros.worlds.world import World

LEAST_BUDGET = 5000  # steps; even a tiny world has to be told from a long corridor
PATROL = AgentConfig(patrol=True)  # an agent at rest would not meet a change


@dataclass(frozen=True)
class Task:
    """A world to learn, and the conditions."""

    world: str
    noise: float = 0.0
    slip: float = 0.0
    budget: int = 20  # steps for each transition of the world
    config: AgentConfig = field(default_factory=AgentConfig)

    @property
    def label(self) -> str:
        troubles = (("noise", self.noise), ("slip", self.slip))
        parts = [f"{share:.0%} {name}" for name, share in troubles if share]
        return ", ".join([Path(self.world).name, *parts])

    def start(self, seed: int, world: World | None = None) -> tuple[Agent, Simulator]:
        """A new agent in the task's world, or in the one given, in disguise."""
        world = (world or minimal(load_world(self.world, seed))).disguised(seed)
        simulator = Simulator(world, seed, Disturbances(self.noise, self.slip))
        return Agent(world.n_actions, seed, self.config), simulator

    def steps_allowed(self, world: World) -> int:
        return max(LEAST_BUDGET, self.budget * world.successors.size)

    def finish(self, agent: Agent, simulator: Simulator) -> Outcome:
        """Run until the agent is done or the budget is spent."""
        return run_agent(agent, simulator, self.steps_allowed(simulator.world))


def learn(task: Task, seed: int) -> Outcome:
    return task.finish(*task.start(seed))


class Stop(NamedTuple):
    steps: float  # infinite if the condition never held
    state: int  # the true state at that moment


def walk(
    agent: Agent, simulator: Simulator, limit: int, until: Callable[[], object] = lambda: False
) -> Stop:
    """Step without scoring. `until` is asked each time that the agent has seen where it is."""
    for steps in range(limit):
        action = agent.step(simulator.symbol)
        stop = Stop(steps, simulator.state) if until() else None
        simulator.step(action)
        if stop:
            return stop
    return Stop(np.inf, simulator.state)


def true_ids(agent: Agent, world: World) -> np.ndarray | None:
    """(world states,) the agent's id for each, or None unless its model is exact."""
    graph = agent.graph()
    rows = Matcher(world).match(graph)
    return None if rows is None else graph.ids[rows]


def median_step(steps: Iterable[float | None]) -> float:
    """A trial that never got there counts as infinite."""
    return float(np.median([np.inf if step is None else step for step in steps]))


def tally(flags: Iterable[object]) -> str:
    held = [bool(flag) for flag in flags]
    return f"{sum(held):,}/{len(held):,}"


def scores(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """The columns of a table of learning runs."""
    return {
        "Exact": tally(outcome.exact for outcome in outcomes),
        "Exact at": median_step(outcome.exact_at for outcome in outcomes),
        "Done": tally(outcome.done_at is not None for outcome in outcomes),
        "Done at": median_step(outcome.done_at for outcome in outcomes),
        "Falsely done": sum(outcome.falsely_done for outcome in outcomes),
    }


def spare_states(outcomes: Iterable[Outcome]) -> float:
    """The median number of states beyond the world's; negative if some are missing."""
    return float(np.median([each.states - (each.world_states or 0) for each in outcomes]))
