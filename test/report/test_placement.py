import numpy as np
from scipy.spatial.distance import pdist

from selfreg_ros.report.placement import free_layout, spread, true_places
from selfreg_ros.worlds import World, load_world


def test_a_partial_graph_is_drawn_at_its_true_places():
    world = load_world("maze-6x6")
    successors = world.successors.copy()
    successors[::2, 4] = -1
    order = np.random.default_rng(0).permutation(36)
    rows = np.append(np.argsort(order), -1)
    graph = World(world.symbols[order], rows[successors[order]])
    assert np.array_equal(true_places(graph, world), world.positions[order])


def test_so_is_a_wing_behind_a_shut_door():
    world = load_world("doors")
    assert np.array_equal(true_places(world, world), world.positions)


def test_the_free_layout_of_a_floor_is_the_floor():
    world = load_world("tiles-9x14")
    assert np.corrcoef(pdist(free_layout(world.successors)), pdist(world.positions))[0, 1] > 0.95


def test_graphs_without_edges_get_places():
    for n_states in range(5):
        places = spread(free_layout(np.full((n_states, 2), -1)))
        assert places.shape == (n_states, 2) and np.isfinite(places).all()
        assert len(np.unique(places, axis=0)) == n_states
