"""Hoshino 4.5.2: Q-learning of the way to one goal, against the agent's model of the whole maze."""

from __future__ import annotations

import numpy as np

from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.maze_trials import Task, learn, median_step, tally
from selfreg_ros.jit import kernel
from selfreg_ros.qlearning import QLearner, back_up, epsilon_greedy
from selfreg_ros.report.charts import bars
from selfreg_ros.worlds import World, load_world
from selfreg_ros.worlds.scoring import LOOK_GROWTH

TRIALS = 10
PAPER = {"maze-3x9": "about 10,000", "maze-6x10": "about 200,000", "maze-20x30": "over 1e9"}
STARTS, ENOUGH = 100, 0.95  # the paper's test: this share of random starts reach the goal
MOST_STEPS = 100_000_000


def steps_to_learn(world: World, seed: int, *, mask_walls: bool) -> int | None:
    """The learner sees the true state, is rewarded at the goal and then jumps anywhere."""
    rng, learner = np.random.default_rng([seed, 1]), QLearner(world.n_actions)
    learner.reserve(world.n_states)
    if mask_walls:
        learner.allowed[:] = world.successors != np.arange(world.n_states)[:, None]
    goal = int(rng.integers(world.n_states))
    others = np.delete(np.arange(world.n_states), goal)
    starts, state, steps = rng.choice(others, STARTS), int(rng.choice(others)), 0
    settings = learner.rate, learner.discount, learner.epsilon
    while steps < MOST_STEPS:
        draws = rng.random((int(steps * (LOOK_GROWTH - 1)) + 1, 3))
        tables = learner.values, learner.allowed, world.successors
        state = _practise(*tables, goal, others, state, draws, *settings)
        steps += len(draws)
        if _arrives(learner.values, world.successors, goal)[starts].mean() >= ENOUGH:
            return steps
    return None


@kernel
def _practise(
    values: np.ndarray,
    allowed: np.ndarray,
    successors: np.ndarray,
    goal: int,
    others: np.ndarray,
    state: int,
    draws: np.ndarray,
    rate: float,
    discount: float,
    epsilon: float,
) -> int:
    for explore, pick, jump in draws:
        action = epsilon_greedy(values[state], allowed[state], epsilon, explore, pick)
        target = successors[state, action]
        won = target == goal
        back_up(values, allowed, state, action, 1.0 * won, -1 if won else target, rate, discount)
        state = others[int(jump * len(others))] if won else target
    return state


def _arrives(values: np.ndarray, successors: np.ndarray, goal: int) -> np.ndarray:
    """(states,) whether the greedy policy leads to the goal. Without a value, it stays put."""
    states = np.arange(len(values))
    ends = np.where(values.any(axis=1), successors[states, values.argmax(axis=1)], states)
    for _ in range(len(values).bit_length()):
        ends = ends[ends]
    return ends == goal


def trial(spec: str, seed: int) -> tuple[int | None, ...]:
    world = load_world(spec, seed)
    rivals = (steps_to_learn(world, seed, mask_walls=mask) for mask in (True, False))
    return (*rivals, learn(Task(spec), seed).exact_at)


def benchmark(bench: Bench) -> Result:
    rows = []
    for (spec, paper), trials in zip(PAPER.items(), bench.map(trial, PAPER), strict=True):
        masked, unmasked, ours = zip(*trials, strict=True)
        rows.append(
            {
                "World": spec,
                "Q-learning": median_step(masked),
                "Succeeded": tally(masked),
                "Paper's Q-learning": paper,
                "Q-learning, walls not masked": median_step(unmasked),
                "Agent": median_step(ours),
            }
        )
    notes = ["Median steps. Q-learning sees the true cell; the agent sees only the walls."]
    columns = ["Q-learning", "Q-learning, walls not masked", "Agent"]
    return Result(rows, bars("World", columns, rows, unit="steps", log=True), notes)
