import numpy as np
import pytest
from machines import distances, first_alike, first_difference, model_of, random_machine

from selfreg_ros.model.graph import equivalents
from selfreg_ros.model.separation import separating_word
from selfreg_ros.worlds import World


def with_copies(seed):
    """A machine in which each state exists twice, so that some are sure to be equivalent."""
    rng = np.random.default_rng(seed)
    size = rng.integers(1, 8)
    base = random_machine(rng, size, rng.integers(1, 4), 2)
    successors = np.tile(base.successors, (2, 1))
    successors += size * rng.integers(2, size=successors.shape, dtype=np.int32)
    return World(np.tile(base.symbols, 2), successors)


@pytest.mark.parametrize("seed", range(20))
def test_equivalents_match_a_search_over_pairs(seed):
    machine = with_copies(seed)
    alike = first_alike(machine)
    assert equivalents(machine.symbols, machine.successors).tolist() == alike
    within = {alike[state] for state in distances(machine.successors, 0)}
    assert len(model_of(machine, {0: 1.0}).graph().symbols) == len(within)


def test_equivalents_see_a_difference_far_away():
    states = np.arange(300, dtype=np.int32)
    first = equivalents(states % 150 == 0, np.roll(states, -1)[:, None].copy())
    assert first.tolist() == (states % 150).tolist()


@pytest.mark.parametrize("seed", range(20))
def test_a_separating_word_separates_and_is_shortest(seed):
    machine = with_copies(seed)
    model = model_of(machine, {0: 1.0})
    for one, other in np.argwhere(machine.symbols[:, None] == machine.symbols).tolist():
        word = separating_word(model.symbols, model.targets, one, other)
        assert len(word) == (first_difference(machine, one, machine, other) or 0)
        for action in word:
            one, other = machine.successors[[one, other], action]
        assert (machine.symbols[one] != machine.symbols[other]) == (len(word) > 0)
