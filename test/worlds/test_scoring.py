from dataclasses import replace

import numpy as np

from selfreg_ros.worlds import Scorer, Simulator, World, is_exact, load_world, minimal, run_agent


def count_distinguishable(world):
    """By filling the table of pairs, which shares nothing with the code under test."""
    differ = world.symbols[:, None] != world.symbols
    for _ in range(world.n_states):
        for targets in world.successors.T:
            differ |= differ[np.ix_(targets, targets)]
    return len(np.unique(differ, axis=0))


def shuffled(world, rng):
    order = rng.permutation(world.n_states)
    return World(world.symbols[order], np.argsort(order)[world.successors[order]])


def test_minimal_against_the_table_of_pairs():
    rng, folded = np.random.default_rng(0), 0
    for _ in range(300):
        n, n_actions = rng.integers(1, 25), rng.integers(1, 4)
        world = World((rng.random(n) < 0.2).astype(int), rng.integers(n, size=(n, n_actions)))
        small = minimal(world)
        assert small.n_states == count_distinguishable(world)
        folded += small.n_states < n
        here, there = world.start, small.start
        for action in rng.integers(n_actions, size=30):
            assert world.symbols[here] == small.symbols[there]
            here, there = world.successors[here, action], small.successors[there, action]
    assert folded > 100


def test_exact_up_to_state_names_and_not_after_any_change():
    rng = np.random.default_rng(0)
    world = load_world("warp-3x3")
    graph = shuffled(world, rng)
    assert is_exact(graph, world)
    for place in np.ndindex(graph.successors.shape):
        for wrong in (-1, (graph.successors[place] + 1) % 9):
            successors = graph.successors.copy()
            successors[place] = wrong
            assert not is_exact(replace(graph, successors=successors), world)
    spare = World(np.append(graph.symbols, 0), np.vstack([graph.successors, [0] * 5]))
    assert not is_exact(spare, world)
    assert is_exact(spare, world, spare_states=True)


def test_only_what_can_be_reached_is_scored():
    simulator = Simulator(load_world("doors"))
    scorer = Scorer(simulator)
    assert scorer.world_states == 25
    assert not scorer.look(simulator.world)  # it has states that the agent cannot have seen
    simulator.toggle_door(1)
    assert scorer.due and scorer.world_states == 40
    simulator.kidnap(39)
    simulator.toggle_door(1)
    assert scorer.world_states == 15 and scorer.look(simulator.world)


def test_a_trap_is_scored_by_itself():
    simulator = Simulator(World(np.array([7, 8]), np.array([[1], [1]])))
    scorer = Scorer(simulator)
    simulator.step(0)
    assert scorer.look(World(np.array([8]), np.array([[0]]))) and scorer.world_states == 1


class Scripted:
    """Right from step 10 to 19, and again from step 1000."""

    def __init__(self, world, done_at):
        self.world, self.done_at, self.steps = world, done_at, -1

    def step(self, symbol):
        self.steps += 1
        self.done = self.steps >= self.done_at
        return 0

    def graph(self):
        right = 10 <= self.steps < 20 or self.steps >= 1000
        return replace(self.world, symbols=self.world.symbols + (not right))


def test_exact_at_is_the_start_of_the_last_exact_span():
    world = load_world("maze-3x3")
    outcome = run_agent(Scripted(world, done_at=3000), Simulator(world))
    assert 1000 <= outcome.exact_at <= 1021
    assert (outcome.done_at, outcome.states, outcome.falsely_done) == (3000, 9, False)
    assert run_agent(Scripted(world, done_at=500), Simulator(world)).falsely_done
    assert run_agent(Scripted(world, done_at=500), Simulator(world), 15).steps == 15
