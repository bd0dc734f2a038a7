"""An agent's file. The container's own guarantees are in test_archive.py."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from machines import KINDS, assert_exact, assert_same_graph, learn, simulator_of, walk

from selfreg_ros import Agent, AgentConfig
from selfreg_ros.archive import HEADER, write_archive
from selfreg_ros.errors import InputError
from selfreg_ros.storage import KIND, VERSION, load_learner, save_learner
from selfreg_ros.worlds import Simulator, World

DATA = Path(__file__).parent / "data"


@pytest.mark.parametrize("kind", KINDS)
def test_a_loaded_agent_goes_on_as_one_that_never_stopped(tmp_path, kind):
    simulator, actions = simulator_of(kind), []
    agent, steady = Agent(simulator.n_actions, seed=4), Agent(simulator.n_actions, seed=4)
    for steps in (0, 1, 2, *range(3, 30, 2), 150, 300, 200):
        actions += walk(agent, simulator, steps)
        agent.save(tmp_path / "agent")
        agent = Agent.load(tmp_path / "agent")
    assert actions == walk(steady, simulator_of(kind), len(actions))
    assert_same_graph(agent.graph(unreachable=True), steady.graph(unreachable=True))
    assert (agent.status, agent.laws()) == (steady.status, steady.laws())


def test_names_notes_settings_and_the_goal_are_kept(tmp_path):
    config = AgentConfig(patrol=True, test_depth=20)
    agent, simulator = learn(simulator_of("clean").world, 10_000, config=config)
    agent.name_state("Küche")
    agent.notes = {"words": ["left", ["array", 1]], "scale": 0.5, "none": None}
    agent.go_to(next(each for each in agent.graph().ids if each != agent.status.state))
    agent.save(tmp_path / "agent")
    loaded = Agent.load(tmp_path / "agent", n_actions=5)
    assert (loaded.names, loaded.notes, loaded.goal) == (agent.names, agent.notes, agent.goal)
    assert loaded.learner.config == config
    walk(loaded, simulator, 30)
    assert loaded.goal.state == "reached"


def test_the_learner_node_and_the_agent_open_each_others_files(tmp_path):
    agent, simulator = learn(simulator_of("clean").world, 10_000)
    agent.save(tmp_path / "agent")
    save_learner(load_learner(tmp_path / "agent"), tmp_path / "learner")
    loaded = Agent.load(tmp_path / "learner")
    assert_same_graph(loaded.graph(), agent.graph())
    walk(loaded, simulator, 40)
    assert_exact(loaded.graph(), simulator.world)


def test_the_model_can_be_read_with_numpy_alone(tmp_path):
    agent, simulator = learn(simulator_of("clean").world, 10_000)
    agent.save(tmp_path / "agent")
    with np.load(tmp_path / "agent") as stored:
        assert_exact(World(stored["symbols"], stored["successors"]), simulator.world)
        replay = Simulator(simulator.world)
        seen = [replay.symbol, *map(replay.step, stored["actions"][1:])]
        assert stored["observations"].tolist() == seen


def truncated(path):
    Agent(2).save(path)
    path.write_bytes(path.read_bytes()[:2000])


def holding(state, version=VERSION):
    metadata = {"n_actions": 2, "state": state}
    return lambda path: write_archive(
        path, kind=KIND, version=version, metadata=metadata, arrays={}
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (truncated, "truncated"),
        (lambda path: path.write_text("my thesis"), "not a selfreg_ros model"),
        (holding(None, VERSION + 1), "newer"),
        (lambda path: Agent(3).save(path), "3.*not 2"),
    ],
)
def test_a_wrong_file_is_neither_loaded_nor_overwritten(tmp_path, make, cause):
    make(path := tmp_path / "precious")
    before = path.read_bytes()
    for use in (lambda: Agent.load(path, n_actions=2), lambda: Agent(2).save(path)):
        with pytest.raises(InputError, match=f"precious.*{cause}"):
            use()
    assert path.read_bytes() == before


@pytest.mark.parametrize("state", [None, ["Path", {}], ["array", "absent"], ["same", 3], []])
def test_a_file_that_holds_no_agent_is_refused(tmp_path, state):
    holding(state)(tmp_path / "agent")
    with pytest.raises(InputError, match="damaged"):
        Agent.load(tmp_path / "agent")


@pytest.mark.parametrize("kind", ["clean", "noisy", "lawless"])
def test_a_version_1_file_opens_and_its_agent_goes_on(kind):
    """Never make these files anew: a release that cannot open them cannot open its users'."""
    path = DATA / f"agent-v1-{kind}.zip"
    with zipfile.ZipFile(path) as bundle:
        assert json.loads(bundle.read(HEADER))["version"] == 1
    agent = Agent.load(path)
    truth = agent.notes  # the world, and the true state at the name and at the save
    world = World(np.array(truth["symbols"]), np.array(truth["successors"]), truth["state"])
    assert_exact(agent.graph(), world)
    assert sum(len(symbols) for symbols, _ in agent.experience()) == truth["steps"]
    assert bool(agent.laws()) == (kind != "lawless")
    simulator = Simulator(world)
    agent.go_to("dock")
    for _ in range(100):
        action = agent.step(simulator.symbol)
        if agent.goal.state != "active":
            break
        simulator.step(action)
    assert (agent.goal.state, simulator.state) == ("reached", truth["dock"])
    agent.new_episode()
    walk(agent, simulator, 300)
    assert_exact(agent.graph(), world)
