"""`learn`, `fit` and `show`, with the real agent."""

import json
import os
import signal

import numpy as np
import pytest
from scipy.sparse import load_npz

from selfreg_ros import Agent
from selfreg_ros.cli import main
from selfreg_ros.cli.learn import TRIAL_WALK
from selfreg_ros.worlds import Simulator, World, is_exact, load_world


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def result(capsys):
    def run(line):
        capsys.readouterr()
        assert main([*line.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_learn_and_export(result, tmp_path):
    found = result("learn paper-small --out m --picture m.png --matrices m.npz")
    assert (found["exact"], found["done"]) == (True, True)
    assert found["states"] == found["world_states"] == 60
    assert 60 <= found["exact_at"] <= found["done_at"] <= found["steps"]
    assert result("learn paper-small")["exact_at"] == found["exact_at"]
    successors = load_npz("m.npz").toarray().reshape(5, 60, 60).argmax(axis=2).T
    assert is_exact(World(np.load("m.npz")["symbols"], successors), load_world("paper-small"))
    assert (tmp_path / "m.png").read_bytes().startswith(b"\x89PNG")
    assert main(["show", "m"]) == 0
    assert "m.html" in os.listdir()


def test_resume(result):
    first = result("learn paper-small --max-steps 60 --out m")
    assert (first["exact"], first["exact_at"], first["steps"]) == (False, None, 60)
    assert result("learn paper-small --out m --resume")["exact"]
    assert len(Agent.load("m").experience()[0][0]) == 60
    again = result("learn paper-small --resume m")
    assert again["exact_at"] < 20
    assert again["done"] and again["steps"] > TRIAL_WALK
    elsewhere = result("learn maze-3x3 --resume m --max-steps 50")
    assert (elsewhere["steps"], elsewhere["done"]) == (50, False)


def test_ctrl_c_saves_the_model(monkeypatch):
    step = Simulator.step

    def interrupted(simulator, action):
        if simulator.steps == 30:
            signal.raise_signal(signal.SIGINT)
        return step(simulator, action)

    monkeypatch.setattr(Simulator, "step", interrupted)
    assert main(["learn", "paper-small", "--out", "m"]) == 130
    assert len(Agent.load("m").experience()[0][0]) == 32


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("learn maze-3x3 --out notes", "not a selfreg_ros model file; it will not be overwritten"),
        ("learn robot-3x3 --out m", "n_actions = 5, not 3"),
        ("learn robot-3x3 --resume m", "5 actions, not 3"),
        ("learn maze-3x3 --resume", "--resume needs a model"),
        ("learn maze-3x3 --report m", "must end in .html"),
        ("learn maze-3x3 --dot gone/m.dot", "no writable folder"),
        ("learn maze-3x3 --noise 10", "a share from 0 to 1"),
        ("fit notes --out notes", "also reads or writes"),
        ("show notes", "not a selfreg_ros model file"),
    ],
)
def test_refusals_lose_nothing(tmp_path, capsys, line, message):
    (tmp_path / "notes").write_text("mine")
    Agent(5).save("m")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(line.split()) == 2
    (printed,) = capsys.readouterr().err.splitlines()
    assert message in printed
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_fit_a_random_walk_in_words(result, tmp_path):
    world = load_world("maze-4x4")
    simulator, rows = Simulator(world), ["A random walk", "Observation;Action"]
    for action in np.random.default_rng(0).integers(5, size=4001):
        rows.append(f"walls {simulator.symbol:02};move {action}")
        simulator.step(action)
    (tmp_path / "walk.csv").write_text("\n".join(rows))
    found = result("fit walk.csv --out m")
    assert (found["steps"], found["states"], found["held_out"]["steps"]) == (4000, 16, 400)
    assert found["held_out"]["accuracy"] > 0.98 > 0.95 > found["held_out"]["baseline"]
    graph = Agent.load("m").graph()
    symbols = np.array([int(found["symbol_words"][symbol][-2:]) for symbol in graph.symbols])
    assert is_exact(World(symbols, graph.successors), world)
    assert main(["show", "m", "--dot", "m.dot"]) == 0
    assert "move 4" in (tmp_path / "m.dot").read_text()
