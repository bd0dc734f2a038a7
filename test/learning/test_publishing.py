"""Updates carry only the changed rows, and must still add up to the whole model."""

import copy

import numpy as np
import pytest
from machines import walk

from selfreg_ros import Agent
from selfreg_ros.learning.publisher import Publisher
from selfreg_ros.model.model import Model
from selfreg_ros.worlds import Simulator, load_world


def every_state(learner):
    """The states as a first update would publish them."""
    publisher, draft = Publisher(), copy.copy(learner.draft)
    publisher.whole = True
    publisher.render(learner.log, draft, Model(5), learner.identities, search=False)
    rows, states, _ = publisher._rows
    return states[np.argsort(rows)]


@pytest.mark.parametrize("seed", range(3))
def test_no_state_goes_unpublished_when_a_rival_wins_and_is_committed_at_once(seed):
    agent, simulator = Agent(5, seed), Simulator(load_world("maze-20x20", seed), seed)
    for step in range(900):
        if step > 150 and step % 60 == 0:
            simulator.kidnap()
        walk(agent, simulator, 1)
        model = agent.learner.model
        size = model.outlook.size
        assert model.states[:size].tolist() == every_state(agent.learner).tolist()
        assert (model.targets[:size] < size).all()
