"""The whole agent under kidnapping, change, goals, chance and long noisy runs, in small worlds."""

import numpy as np
import pytest

from selfreg_ros import AgentConfig
from selfreg_ros.experiments import chance, change, going_places, kidnapping, soak
from selfreg_ros.experiments.maze_trials import PATROL, Task

WORLD, SEED = "maze-6x8", 0


def test_a_kidnapped_agent_notices_recovers_and_keeps_its_model():
    events = kidnapping.trial(Task(WORLD, config=PATROL), SEED)
    assert len(events) == kidnapping.KIDNAPPINGS
    assert all(event.noticed and event.same_model for event in events)
    assert np.median([event.steps for event in events]) <= 10


@pytest.mark.parametrize("kind", change.CHANGES, ids=lambda kind: kind.name)
def test_the_model_follows_a_change_and_keeps_the_rest(kind):
    recovery = change.trial((Task(WORLD, config=PATROL), kind), SEED)
    new_states = 6 * change.WING_COLUMNS if kind.wing and kind.opens else 0
    assert recovery.steps <= recovery.allowed == 300 + 3 * new_states
    assert recovery.intact
    assert recovery.kept


def test_every_route_in_a_clean_world_is_a_shortest_one():
    trips = going_places.trial(Task(WORLD), SEED)
    assert sum(trip.by_name for trip in trips) >= 5
    assert sum(not trip.by_name for trip in trips) == going_places.GOALS
    assert all(trip.reached and trip.steps == trip.best for trip in trips)


def test_goals_are_reached_with_noise_and_slip():
    trips = going_places.trial(Task(WORLD, noise=0.1, slip=0.1, budget=50), SEED)
    assert sum(trip.reached for trip in trips if not trip.by_name) >= going_places.GOALS - 1
    assert going_places.detour(trips) <= 1.3


def test_two_real_outcomes_are_learned_as_probabilities():
    found = chance.trial((WORLD, chance.FORK), SEED)
    assert found.right
    assert found.probability == pytest.approx(chance.DETOUR, abs=0.15)


def test_a_random_cell_neither_grows_the_model_nor_holds_attention():
    found = chance.trial((WORLD, chance.RANDOM_CELL), SEED)
    assert found.right
    assert found.states <= found.states_halfway < 60  # 48, and leftovers that cannot be reached
    assert found.attention < 3


def test_pure_noise_is_reported_and_leaves_the_model_small():
    found = chance.trial((WORLD, chance.PURE_NOISE), SEED)
    assert found.right and not found.done
    assert max(found.states_halfway, found.states) <= 32  # twice the symbols of a maze


def test_the_model_stays_exact_through_a_noisy_run_longer_than_the_log():
    config = AgentConfig(patrol=True, log_limit=8000)
    stretches = soak.trial((Task(WORLD, 0.1, 0.1, budget=50, config=config), 20_000), SEED)
    assert all(all(stretch.exact) for stretch in stretches)
    assert max(stretch.logged for stretch in stretches) <= config.log_limit


@pytest.mark.parametrize("kind", change.CHANGES, ids=lambda kind: kind.name)
def test_the_model_follows_a_change_under_noise(kind):
    task = Task(WORLD, noise=0.1, budget=50, config=PATROL)
    runs = [change.trial((task, kind), seed) for seed in range(3)]
    assert np.median([run.steps for run in runs]) <= runs[0].allowed
    assert all(np.isfinite(run.steps) and run.intact and run.kept for run in runs)


@pytest.mark.parametrize("seed", range(10))
def test_an_opened_door_leads_to_the_cell_that_was_behind_it(seed):
    recovery = change.trial((Task("maze-8x8", config=PATROL), change.CHANGES[0]), seed)
    assert recovery.intact and recovery.steps <= recovery.allowed
