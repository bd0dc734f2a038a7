import re
from pathlib import Path

import numpy as np
import pytest
from machines import KINDS, assert_exact, first_difference, learn, simulator_of, walk

from selfreg_ros import Agent, AgentConfig
from selfreg_ros.errors import InputError
from selfreg_ros.worlds import World

DOCS = Path(__file__).parents[1] / "docs"


def read_everything(agent):
    graph = agent.graph(unreachable=True)
    for array in (*vars(graph).values(), *(a for part in agent.experience() for a in part)):
        array[...] = 0  # what is handed out is the user's own
    agent.graph(), agent.belief(), agent.plan(), agent.laws(), agent.layout()
    return agent.status, agent.done, agent.names, agent.goal, agent.learner.snapshot()


def test_an_agent_that_has_seen_nothing_can_be_read():
    agent = Agent(3)
    status, done, *_ = read_everything(agent)
    assert (status.known, status.state, status.n_states, done) == (False, -1, 0, False)
    assert agent.graph().successors.shape == (0, 3)
    assert agent.go_to("dock").state == agent.go_to(0).state == "unknown"
    with pytest.raises(InputError, match="not sure where it is"):
        agent.name_state("dock")


@pytest.mark.parametrize("kind", KINDS)
def test_reading_changes_nothing(kind):
    simulator, actions = simulator_of(kind), []
    agent = Agent(simulator.n_actions, seed=2)
    for _ in range(60):
        actions += walk(agent, simulator, 5)
        read_everything(agent)
    assert actions == walk(Agent(simulator.n_actions, seed=2), simulator_of(kind), 300)


@pytest.mark.parametrize("kind", ["clean", "lawless"])
def test_a_new_episode_keeps_the_model_and_finds_the_place(kind):
    world = simulator_of(kind).world
    agent, simulator = learn(world, 10_000)
    ids = set(agent.graph().ids)
    for start in range(world.n_states):
        simulator.kidnap(start)
        agent.new_episode()
        for _ in range(40):
            action = agent.step(simulator.symbol)
            if agent.status.known:
                break
            simulator.step(action)
        graph = agent.graph()
        assert agent.status.known and set(graph.ids) == ids
        row = graph.ids.tolist().index(agent.status.state)
        assert first_difference(graph, row, world, simulator.state) is None
    assert_exact(agent.graph(), world)


@pytest.mark.parametrize("kind", ["clean", "lawless"])
def test_a_surprise_withdraws_done(kind):
    agent, _ = learn(simulator_of(kind).world, 10_000)
    agent.step(12345)
    assert not agent.done and not agent.status.done


@pytest.mark.parametrize("kind", ["clean", "lawless"])
def test_fit_learns_from_someone_elses_walks_and_keeps_them(kind):
    simulator, rng, episodes = simulator_of(kind), np.random.default_rng(0), []
    for _ in range(2):
        actions = rng.integers(simulator.n_actions, size=1000).tolist()
        episodes.append(([simulator.kidnap(), *map(simulator.step, actions)], actions))
    agent = Agent.fit(simulator.n_actions, episodes)
    assert_exact(agent.graph(), simulator.world)
    assert [(s.tolist(), a.tolist()) for s, a in agent.experience()] == episodes


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda agent: agent.step(-1), "not -1"),
        (lambda agent: agent.step(2**32), "not 4294967296"),
        (lambda agent: agent.observe(5, 0), "no action 5"),
        (lambda agent: agent.observe(-2, 0), "no action -2"),
        (lambda agent: agent.name_state("  "), "a name needs"),
        (lambda agent: agent.name_state("x" * 201), "a name needs"),
        (lambda _: Agent(0), "n_actions"),
        (lambda _: Agent(1001), "n_actions"),
        (lambda _: AgentConfig(test_depth=0), "test_depth"),
        (lambda _: Agent.fit(2, [([0, 1], [0, 1])]), "one more symbol"),
    ],
)
def test_bad_input_is_refused_and_leaves_no_trace(misuse, cause):
    agent, simulator = Agent(5), simulator_of("clean")
    actions = walk(agent, simulator, 5)
    with pytest.raises(InputError, match=cause):
        misuse(agent)
    assert actions + walk(agent, simulator, 5) == walk(Agent(5), simulator_of("clean"), 10)


@pytest.mark.parametrize("symbol", [1.5, "1", None])
def test_a_symbol_must_be_an_integer(symbol):
    with pytest.raises(TypeError):
        Agent(2).step(symbol)


def test_a_finished_agent_stays_put_unless_it_patrols():
    world = World(np.arange(4), np.array([[s, (s + 1) % 4] for s in range(4)], np.int32))
    for patrol, taken in ((False, {0}), (True, {0, 1})):
        agent, simulator = learn(world, 6000, config=AgentConfig(patrol=patrol))
        walk(agent, simulator, 10)
        assert set(walk(agent, simulator, 200)) == taken


def test_the_examples_in_the_manual(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (DOCS / "agent.md").read_text(), re.S):
        exec(example, names)
    assert names["agent"].goal.state == "reached"
    for name in ("agent", "fitted", "resumed"):
        assert_exact(names[name].graph(), names["world"].world)
    assert list(names["resumed"].names) == ["dock"]


def test_the_manual_names_only_code_that_exists():
    paths = re.findall(r"`([\w/]+\.py)`", (DOCS / "learner.md").read_text())
    assert paths and [p for p in paths if not (DOCS.parent / "selfreg_ros" / p).exists()] == []
