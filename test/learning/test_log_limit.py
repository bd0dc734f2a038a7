import numpy as np
import pytest
from machines import assert_exact, learn, simulator_of, walk

from selfreg_ros import AgentConfig
from selfreg_ros.learning.log import CHANGED, SAME, Log


@pytest.mark.parametrize("kind", ["clean", "lawless"])
def test_the_model_and_its_names_outlive_the_log(kind):
    world = simulator_of(kind).world
    agent, simulator = learn(world, 10_000, config=AgentConfig(log_limit=1000, patrol=True))
    named = agent.name_state("dock")
    for _ in range(10):
        walk(agent, simulator, 250)
        assert sum(len(symbols) for symbols, _ in agent.experience()) <= 1000
    assert agent.done
    assert_exact(agent.graph(), world)
    assert agent.names == {"dock": named} and named in agent.graph().ids


def test_halving_drops_routine_first_and_keeps_the_counts():
    log, rng = Log(2), np.random.default_rng(0)
    actions, symbols = rng.integers(2, size=2000).tolist(), rng.integers(3, size=2000).tolist()
    for time in range(2000):
        log.append(actions[time], symbols[time], routine=time >= 300)
    times = log.halve()
    assert log.length <= 1000 and set(range(300)) | {1999} <= set(times.tolist())
    assert log.alphabet[log.steps.symbols].tolist() == [symbols[time] for time in times]
    after_a_gap = [time - 1 not in times for time in times]
    assert (log.steps.actions == -1).tolist() == after_a_gap
    repeats = np.count_nonzero(np.diff(symbols) == 0)
    assert log.tallies[..., [SAME, CHANGED]].sum((0, 1)).tolist() == [repeats, 1999 - repeats]
