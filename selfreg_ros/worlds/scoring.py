"""Run an agent in a simulated world, and find out when its model became exact."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from selfreg_ros.worlds.equivalence import Matcher, Tables, minimal
from selfreg_ros.worlds.simulator import Environment, Simulator
from selfreg_ros.worlds.world import World, components, reachable, renumbered

LOOK_GROWTH = 1.02  # "exact at" is good to 2%, for a number of looks that grows as log(steps)
STEPS_PER_TRANSITION = 100  # the default budget; several times what the hardest worlds take
LEAST_BUDGET = 20_000  # steps; a tiny world still has to be told from a long corridor


class Learner(Protocol):
    @property
    def done(self) -> bool: ...

    def step(self, symbol: int, /) -> int: ...

    def new_episode(self) -> None: ...

    def graph(self) -> Tables: ...


@dataclass(frozen=True)
class Outcome:
    """Steps are the simulator's: the actions taken since it was made."""

    exact_at: int | None  # from this step on, every look found the model exact
    done_at: int | None
    steps: int
    states: int
    world_states: int | None  # those that can be reached and told apart; None if truth is unknown
    agent_seconds: float  # processor time in the agent's step()

    @property
    def exact(self) -> bool:
        return self.exact_at is not None

    @property
    def falsely_done(self) -> bool:
        return self.done_at is not None and self.world_states is not None and not self.exact


class Scorer:
    """Compares graphs with the part of the world that the simulated agent can reach now."""

    def __init__(self, simulator: Simulator) -> None:
        self.exact_at: int | None = None
        self._simulator = simulator
        self._first_step = self._next_look = simulator.steps
        self._survey()

    @property
    def due(self) -> bool:
        return self._simulator.steps >= self._next_look or self._simulator.world is not self._world

    @property
    def world_states(self) -> int:
        self._keep_up()
        return self._matcher.world.n_states

    def look(self, graph: Tables) -> bool:
        """Whether the graph is exact. What the agent saw but can no longer reach is not scored."""
        self._keep_up()
        steps = self._simulator.steps
        cut_off = bool(self._simulator.visited[self._out_of_reach].any())
        exact = self._matcher.match(graph, spare_states=cut_off) is not None
        if not exact or self.exact_at is None:
            self.exact_at = steps if exact else None
        self._next_look = self._first_step + int((steps - self._first_step) * LOOK_GROWTH) + 1
        return exact

    def _keep_up(self) -> None:
        if self._simulator.world is not self._world:
            self._first_step = self._simulator.steps  # look closely again after a change
            self._survey()
        elif not self._same_reach[self._simulator.state]:
            self._survey()

    def _survey(self) -> None:
        world, state = self._simulator.world, self._simulator.state
        self._world = world
        part = components(world.successors)
        self._same_reach = part == part[state]
        kept = reachable(world.successors, state)
        self._out_of_reach = np.delete(np.arange(world.n_states), kept)
        start = int(np.searchsorted(kept, state))
        within = World(world.symbols[kept], renumbered(world.successors, kept), start)
        self._matcher = Matcher(minimal(within))


def default_budget(simulator: Environment) -> int:
    transitions = simulator.world.successors.size if isinstance(simulator, Simulator) else 0
    return max(LEAST_BUDGET, STEPS_PER_TRANSITION * transitions)


def run_agent(
    agent: Learner,
    simulator: Environment,
    max_steps: int | None = None,
    *,
    until_done: bool = True,
    on_step: Callable[[int, int, int], object] | None = None,
) -> Outcome:
    """Take up to `max_steps` actions. A second call goes on where the first stopped.

    `on_step(step, symbol, action)` is called before each action is carried out, and ends the run
    by returning True.
    """
    last = simulator.steps + (default_budget(simulator) if max_steps is None else max_steps)
    scorer = Scorer(simulator) if isinstance(simulator, Simulator) else None
    seconds, done_at, stop = 0.0, None, False
    while not stop and simulator.steps < last:
        began = time.process_time()
        action = agent.step(simulator.symbol)
        seconds += time.process_time() - began
        if not agent.done:
            done_at = None
        elif done_at is None:
            done_at = simulator.steps
        stop = until_done and done_at is not None
        if on_step is not None and on_step(simulator.steps, simulator.symbol, action) is True:
            stop = True
        if scorer and (scorer.due or done_at == simulator.steps):
            scorer.look(agent.graph())
        episode = simulator.episode
        simulator.step(action)
        if simulator.episode != episode:
            agent.new_episode()
    graph = agent.graph()
    states = len(graph.symbols)
    if scorer is None:
        return Outcome(None, done_at, simulator.steps, states, None, seconds)
    scorer.look(graph)
    return Outcome(scorer.exact_at, done_at, simulator.steps, states, scorer.world_states, seconds)
