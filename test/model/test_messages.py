"""Estimator, learner and planner as the nodes use them: apart, and joined by integer arrays."""

import numpy as np
import pytest
from machines import KINDS, assert_same_graph, random_machine, simulator_of, update_of, walk

from selfreg_ros import Agent
from selfreg_ros.estimation.estimator import Estimator
from selfreg_ros.learning.learner import Learner
from selfreg_ros.model.messages import Estimate, Update
from selfreg_ros.model.model import Model
from selfreg_ros.planning.planner import Planner

UPDATE = update_of(random_machine(np.random.default_rng(0), 4, 2, 3), {2: 0.75, 0: 0.25})


def sent(message):
    return type(message).unpack(np.array(message.pack().tolist(), np.int32))


@pytest.mark.parametrize("kind", KINDS)
def test_the_parts_choose_the_agents_actions_and_a_snapshot_restores_a_copy(kind):
    simulator = simulator_of(kind)
    n_actions, action, actions = simulator.n_actions, -1, []
    estimator, learner, planner = (part(n_actions, 5) for part in (Estimator, Learner, Planner))
    stale = Model(n_actions)
    for step in range(400):
        estimate = sent(estimator.estimate(action, simulator.symbol))
        update = learner.learn(action, simulator.symbol, estimate)
        estimator.apply(sent(update))
        planner.apply(sent(update))
        actions.append(action := planner.choose())
        simulator.step(action)
        for copy in (Model(n_actions), stale, planner.model) if step % 57 == 0 else ():
            if copy is not planner.model:
                copy.apply(sent(learner.snapshot()))
            assert_same_graph(copy.graph(unreachable=True), learner.model.graph(unreachable=True))
            assert (copy.version, copy.row) == (step + 1, learner.model.row)
            assert copy.open_ends.tolist() == learner.model.open_ends.tolist()
    assert actions == walk(Agent(n_actions, 5), simulator_of(kind), 400)


@pytest.mark.parametrize("message", [UPDATE, Estimate(True, False, UPDATE.belief)], ids=type)
def test_a_message_of_the_wrong_length_is_refused(message):
    packed = message.pack()
    np.testing.assert_array_equal(sent(message).belief, message.belief)
    for damaged in (*(packed[:length] for length in range(len(packed))), np.append(packed, 0)):
        with pytest.raises(ValueError):
            type(message).unpack(damaged)


@pytest.mark.parametrize(
    ("field", "value"), [("target", 4), ("target", -2), ("second", 4), ("need", 9)]
)
def test_an_update_that_points_outside_the_model_changes_nothing(field, value):
    model, edges = Model(2), UPDATE.edges.copy()
    model.apply(UPDATE)
    before = model.graph()
    edges[field][3, 1] = value
    with pytest.raises(ValueError, match="outside the model"):
        model.apply(Update.unpack(UPDATE._replace(edges=edges).pack()))
    assert_same_graph(model.graph(), before)


def test_an_update_for_other_actions_is_refused():
    with pytest.raises(ValueError, match="for 2 actions"):
        Model(3).apply(sent(UPDATE))
