import re
from argparse import Namespace
from pathlib import Path

import numpy as np
import pytest

from selfreg_ros import AgentConfig
from selfreg_ros.errors import InputError
from selfreg_ros.experiments import (
    Bench,
    ablation,
    families,
    identification,
    known_corner,
    peers,
    q_learning,
    regulation,
    scale,
)
from selfreg_ros.experiments.baselines import OWN, RANDOM, Moves
from selfreg_ros.experiments.known_corner import start_in_known_corner
from selfreg_ros.experiments.maze_trials import Task, median_step
from selfreg_ros.worlds import Simulator, World, load_world, run_agent

DOCS = Path(__file__).parents[2] / "docs"


def test_the_strategy_in_the_docs_learns_the_maze_more_slowly_than_the_agents_own():
    (example,) = re.findall(r"```python\n(.*?)```", (DOCS / "strategies.md").read_text(), re.S)
    names = {}
    exec(example, names)
    assert names["exact_at"]["own"] < names["exact_at"]["least tried"]


def test_forward_moves_always_move_and_turn_back_only_at_dead_ends():
    simulator = Simulator(load_world("maze-6x6", 2))
    moves, rng, path = Moves(simulator), np.random.default_rng(0), [simulator.state]
    for _ in range(300):
        moves.note(action := moves.forward(None, rng))
        simulator.step(action)
        path.append(simulator.state)
    for before, here, after in zip(path, path[1:], path[2:], strict=False):
        dead_end = int(simulator.world.symbols[here]).bit_count() == 3
        assert after != here and (after == before) == dead_end


def test_the_lesson_covers_the_corner_and_nothing_else():
    _, simulator = start_in_known_corner(Task("maze-8x12"), 0)
    corner = np.zeros((8, 12), bool)
    corner[:6, :10] = True
    assert np.array_equal(simulator.visited.reshape(8, 12), corner)


def test_identification_is_quicker_than_random_moves():
    own, random = (
        np.array(identification.trial((identification.ANYWHERE, name), 0)) for name in (OWN, RANDOM)
    )
    assert own[:, 1].mean() < 0.8 * random[:, 1].mean()
    assert not own[:, 2].any()


def test_a_replay_repeats_the_experience_with_its_noise(monkeypatch):
    monkeypatch.setattr(known_corner, "LESSON", 300)
    task, seen = Task("maze-7x10", noise=0.1), []
    agent, simulator = start_in_known_corner(task, 0)
    first = run_agent(agent, simulator, 300, on_step=lambda *step: seen.append(step[-1]))
    again = regulation.replay(task, 0, seen)
    assert (again.exact_at, again.states, again.steps) == (first.exact_at, first.states, 300)


def test_q_learning_needs_longer_in_a_longer_corridor():
    def corridor(length):
        cells = np.arange(length)
        return World(cells, np.clip(cells[:, None] + [-1, 1], 0, length - 1))

    short, long = (q_learning.steps_to_learn(corridor(n), 0, mask_walls=True) for n in (5, 50))
    assert 4 <= short < 500 < long


def test_every_ablation_changes_one_setting():
    changed = [AgentConfig(**settings) for settings in ablation.WITHOUT.values()]
    assert changed[0] == AgentConfig()
    assert len(set(changed)) == len(changed)


def test_a_failed_trial_counts_as_never():
    assert median_step([1, None, 3]) == 3
    assert median_step([1, None, None]) == np.inf


def test_families_takes_further_worlds_and_refuses_a_bad_one():
    bench = Bench(trials=1, options=Namespace(table="none", worlds=["paper-small"]))
    (row,) = families.benchmark(bench).rows
    assert (row["World"], row["Exact"], row["Falsely done"]) == ("paper-small", "1/1", 0)
    with pytest.raises(InputError, match="no such file"):
        families.benchmark(Bench(options=Namespace(table="all", worlds=["missing.json"])))


def test_scale_counts_steps_for_each_state():
    cost = scale.measure("maze-15x20", 0)
    assert cost.states == 300
    assert 1 <= cost.steps_a_state <= scale.STEPS_PER_STATE


def test_the_peers_learn_the_same_world():
    pytest.importorskip("aalpy")
    pytest.importorskip("hmmlearn")
    ours, theirs = peers.trial("maze-5x6", 0)[peers.STEPS]
    assert 29 <= ours < theirs < np.inf
