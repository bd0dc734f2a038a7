"""Small worlds, and plain searches that tell the truth about them without the package's help."""

import numpy as np

from selfreg_ros import Agent
from selfreg_ros.model.messages import Belief, Outlook, Update
from selfreg_ros.model.model import Model
from selfreg_ros.model.rows import CERTAIN, EDGE, SETTLED, STATE
from selfreg_ros.worlds import Disturbances, Simulator, World, load_world

# One world for each way of learning, by name and disturbances.
KINDS = {
    "clean": ("maze-4x5", Disturbances()),
    "noisy": ("maze-4x5", Disturbances(noise=0.1, slip=0.05)),
    "lawless": ("machine-12x3", Disturbances()),
}


def simulator_of(kind):
    name, disturbances = KINDS[kind]
    return Simulator(load_world(name, seed=1), 1, disturbances)


def random_machine(rng, n_states, n_actions, n_symbols):
    """Strongly connected, by a tour through all states."""
    successors = rng.integers(n_states, size=(n_states, n_actions), dtype=np.int32)
    states = np.arange(n_states)
    successors[states, rng.integers(n_actions, size=n_states)] = np.roll(states, -1)
    return World(rng.integers(n_symbols, size=n_states), successors)


def corridor(lookalikes):
    """Left and right, between two ends that look different."""
    states = np.arange(lookalikes + 2, dtype=np.int32)
    successors = np.stack((states - 1, states + 1), axis=1).clip(0, lookalikes + 1)
    return World(np.array([1, *[0] * lookalikes, 2]), successors, start=1 + lookalikes // 2)


def walk(agent, simulator, steps):
    """The actions of so many steps."""
    actions = []
    for _ in range(steps):
        actions.append(agent.step(simulator.symbol))
        simulator.step(actions[-1])
    return actions


def learn(world, budget, seed=0, config=None):
    """An agent that is done, and its simulator, in which the last action has been carried out."""
    agent, simulator = Agent(world.n_actions, seed, config), Simulator(world)
    while not agent.done:
        assert simulator.steps < budget, f"not done in {budget} steps: {agent.status}"
        walk(agent, simulator, 1)
    return agent, simulator


def first_difference(one, start, other, other_start):
    """The length of the shortest word that tells two states apart, or None if none does."""
    level = {(start, other_start)}
    seen, length = set(level), 0
    while level:
        if any(min(a, b) < 0 or one.symbols[a] != other.symbols[b] for a, b in level):
            return length
        level = {
            pair
            for a, b in level
            for pair in zip(one.successors[a].tolist(), other.successors[b].tolist(), strict=True)
        } - seen
        seen |= level
        length += 1
    return None


def first_alike(machine):
    """For each state, the first that no word tells from it."""
    return [
        next(b for b in range(a + 1) if first_difference(machine, a, machine, b) is None)
        for a in range(len(machine.symbols))
    ]


def distances(successors, start):
    """Steps to each state that can be reached."""
    found, queue = {start: 0}, [start]
    for state in queue:
        for target in successors[state].tolist():
            if target >= 0 and target not in found:
                found[target] = found[state] + 1
                queue.append(target)
    return found


def assert_exact(graph, world, state=0):
    """The graph behaves as the world does from `state`, and has no state to spare."""
    rows = range(len(graph.symbols))
    assert any(first_difference(graph, row, world, state) is None for row in rows)
    alike = first_alike(world)
    assert len(rows) == len({alike[each] for each in distances(world.successors, state)})


def assert_same_graph(one, other):
    for name, column in vars(one).items():
        np.testing.assert_array_equal(column, getattr(other, name), err_msg=name)


def update_of(machine, belief, needs=SETTLED):
    """A whole update that holds a machine. State ids are rows plus 100."""
    size = len(machine.symbols)
    states, edges = np.zeros(size, STATE), np.zeros(machine.successors.shape, EDGE)
    states["id"], states["symbol"] = 100 + np.arange(size), machine.symbols
    edges["target"], edges["share"] = machine.successors, CERTAIN * (machine.successors >= 0)
    edges["second"], edges["lookalike"], edges["tries"], edges["need"] = -1, -1, 1, needs
    outlook = Outlook(size, size, int(machine.symbols.max()) + 1, novelty=0.0)
    places = Belief(np.array(list(belief), np.int32), np.array(list(belief.values()), float))
    rows = np.arange(size, dtype=np.int32)
    return Update(1, True, len(belief) == 1, outlook, places, rows, states, edges)


def model_of(machine, belief, needs=SETTLED):
    model = Model(machine.n_actions)
    model.apply(update_of(machine, belief, needs))
    return model
