"""An agent's file: its experience and model in plain form, and its working state in full."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path

from selfreg_ros.agent import Agent
from selfreg_ros.archive import blaming, read_archive, write_archive
from selfreg_ros.config import AgentConfig
from selfreg_ros.errors import InputError
from selfreg_ros.freezing import Freezer, Thawer
from selfreg_ros.learning.learner import Learner

KIND = "agent"
VERSION = 1


def save_agent(agent: Agent, path: str | Path) -> None:
    _save(agent, agent.learner, path)


def save_learner(learner: Learner, path: str | Path) -> None:
    _save(learner, learner, path)


def load_agent(path: str | Path, *, n_actions: int | None = None) -> Agent:
    stored = _load(path, n_actions)
    return stored if isinstance(stored, Agent) else Agent.around(stored)


def load_learner(
    path: str | Path, *, n_actions: int | None = None, config: AgentConfig | None = None
) -> Learner:
    stored = _load(path, n_actions)
    learner = stored.learner if isinstance(stored, Agent) else stored
    if config:
        learner.configure(config)
    return learner


def _save(subject: Agent | Learner, learner: Learner, path: str | Path) -> None:
    freezer, graph = Freezer(), learner.model.graph(unreachable=True)
    actions, symbols = learner.experience()
    metadata = {
        "n_actions": learner.model.n_actions,
        "config": asdict(learner.config),
        "names": learner.names,
        "laws": learner.laws(),
        "state": freezer.freeze(subject),
    }
    arrays = {
        "actions": actions,
        "observations": symbols.astype("uint32"),
        "ids": graph.ids,
        "symbols": graph.symbols,
        "successors": graph.successors,
        **freezer.arrays,
    }
    write_archive(
        path, kind=KIND, version=VERSION, metadata=metadata, arrays=arrays, must_match=["n_actions"]
    )


def _load(path: str | Path, n_actions: int | None) -> Agent | Learner:
    archive = read_archive(path, kind=KIND, version=VERSION)
    if n_actions not in (None, stored := archive.metadata["n_actions"]):
        raise InputError(f"{path}: it holds a model of {stored} actions, not {n_actions}")
    with blaming(path):
        subject = Thawer(archive.arrays).thaw(archive.metadata["state"])
    if not isinstance(subject, Agent | Learner):
        raise InputError(f"{path}: the file is damaged: it holds no agent")
    return subject
