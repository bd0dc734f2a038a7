"""The learned laws in words, and the layout that follows from them."""

from __future__ import annotations

import copy

import numpy as np

from selfreg_ros.learning.anchoring import positions, spanning_forest
from selfreg_ros.learning.charted import Charted
from selfreg_ros.learning.draft import Draft
from selfreg_ros.learning.geometry import Evidence, Geometry, Loop, Record
from selfreg_ros.learning.laws import Laws
from selfreg_ros.learning.log import CHANGED, SAME, Log
from selfreg_ros.model.hmm import NO_ACTION
from selfreg_ros.model.model import Model

RECORDED = 10_000  # latest steps over which a law about words is counted
LISTED = 12  # symbols named in one law


def describe_laws(log: Log, laws: Laws) -> list[str]:
    geometry, priors = laws.geometry, laws.priors
    lines = _describe_words(log, laws, geometry) if geometry else []
    tallies, blocked = log.tallies[: log.n_symbols], laws.blocked
    for action in range(blocked.shape[1] if geometry else 0):
        tried = tallies[:, action, [SAME, CHANGED]].sum(1)
        where = np.flatnonzero(blocked[:, action] & (tried > 0))
        if len(where):
            names = sorted(log.alphabet[where].astype(np.uint32).tolist())
            listed = ", ".join(map(str, names[:LISTED])) + (", ..." if len(names) > LISTED else "")
            scope = "anywhere" if len(where) == (tried > 0).sum() else f"at symbols {listed}"
            record = Record(tallies[where, action, SAME].sum(), tried[where].sum())
            lines.append(f"action {action} does nothing {scope}; {_held(record)}")
    if priors.bump:
        lines.append("a move can fail where the symbol gives no warning")
    if priors.noise:
        lines.append(f"about {priors.noise:.1%} of symbols are random")
    if priors.slip:
        lines.append(f"about {priors.slip:.1%} of actions slip")
    return lines


def _describe_words(log: Log, laws: Laws, geometry: Geometry) -> list[str]:
    longest = max(map(len, geometry.loops), default=2)
    evidence, lines = Evidence(log.latest(RECORDED), laws.blocked, 0.5, longest), []
    leader = geometry.turns.index(1) if geometry.phases > 1 else NO_ACTION
    for action, turn in enumerate(geometry.turns):
        if action == leader:
            record = evidence.cycles()[action, geometry.phases]
            lines.append(
                f"action {action} leads back after {geometry.phases} times; {_held(record)}"
            )
        elif turn == geometry.phases - 1 > 0:
            record = evidence.plain[tuple(sorted([(0, action), (0, leader)]))]
            lines.append(f"action {action} undoes action {leader}; {_held(record)}")
        elif turn:
            lines.append(f"action {action} does what action {leader} does {turn} times")
    records = evidence.loops(geometry.phases, geometry.turns)
    lines += [f"{_loop_in_words(loop, leader)}; {_held(records[loop])}" for loop in geometry.loops]
    dimensions = _plane(laws, geometry, whole=True).shape[-1]
    return [*lines, f"moves add up, so equal sums are one place; dimensions: {dimensions}"]


def _loop_in_words(loop: Loop, leader: int) -> str:
    moves = [f"action {a}" + (f" after {p} of action {leader}" if p else "") for p, a in loop]
    return f"{moves[-1]} undoes {' and '.join(moves[:-1])}"


def _held(record: Record) -> str:
    return f"held {record.held} of {record.tried} times"


def _plane(laws: Laws, geometry: Geometry, whole: bool = False) -> np.ndarray:
    """(phases, actions, 2) displacements, without the dimensions of actions that never move."""
    displacements = geometry.displacements() * ~np.reshape(laws.blocked.all(0), (1, -1, 1))
    displacements = displacements[..., displacements.any((0, 1))].astype(float)
    if whole:
        return displacements
    dimensions = displacements.shape[-1]
    angles = np.pi * np.arange(dimensions) / max(2, dimensions)
    return displacements @ np.stack((np.cos(angles), np.sin(angles)), axis=1)


def lay_out(draft: Draft, log: Log, model: Model) -> np.ndarray | None:
    geometry = draft.laws.geometry
    if not isinstance(draft, Charted) or geometry is None:
        return None
    draft = copy.deepcopy(draft)  # asking must change nothing
    draft.settle(log)
    forest = spanning_forest(draft.chart, draft.laws.priors, 0)
    places = positions(draft.chart, forest, _plane(draft.laws, geometry))
    ids = model.states["id"][: model.outlook.size]
    order = np.argsort(ids)
    return places[order[np.searchsorted(ids, model.graph().ids, sorter=order)]]
