"""One self-contained HTML page: the map over time, the learning curve and the laws."""

from __future__ import annotations

import json
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

import numpy as np

from selfreg_ros.archive import replacing
from selfreg_ros.logs.prediction import follow, joined
from selfreg_ros.report.export import names_by_state, word, words_of
from selfreg_ros.report.placement import (
    beside_neighbours,
    free_layout,
    learned_places,
    true_states,
    world_places,
)
from selfreg_ros.report.timeline import ABSENT, Timeline
from selfreg_ros.worlds import Outcome, World
from selfreg_ros.worlds.equivalence import Matcher

if TYPE_CHECKING:
    from selfreg_ros import Agent


def replay(agent: Agent) -> Timeline:
    """The history of a stored model: a new agent is shown the log that the model keeps."""
    pupil = type(agent)(agent.n_actions, config=agent.learner.config)
    timeline, graph, step = Timeline(pupil), agent.graph(unreachable=True), 0
    if (episodes := agent.experience()) and len(graph.symbols):
        actions, symbols = joined(episodes)
        steps = zip(
            actions.tolist(), symbols.tolist(), follow(graph, episodes).tolist(), strict=True
        )
        for step, (action, symbol, row) in enumerate(steps):
            pupil.observe(action, symbol)
            timeline.record(step, row)
    timeline.hand_over(agent)
    timeline.add_frame(step)
    return timeline


def write_page(
    path: str | Path,
    timeline: Timeline,
    *,
    title: str,
    summary: str = "",
    world: World | None = None,
    outcome: Outcome | None = None,
) -> None:
    """The timeline's true states are those of `world`, or else rows of the agent's graph."""
    agent = timeline.agent
    places, has_geometry = _places(timeline, world)
    walls = world.grid.wall_segments() if world and world.grid else np.zeros((0, 2, 2))
    points = np.concatenate([places, walls.reshape(-1, 2)]) if len(places) else np.zeros((1, 2))
    action_words, symbol_words = words_of(agent)
    names = names_by_state(agent.names)
    data = {
        "title": title,
        "summary": summary,
        "laws": agent.laws(),
        "exact_at": outcome and outcome.exact_at,
        "world_states": outcome and outcome.world_states,
        "actions": [
            word(a, action_words) if action_words else f"action {a}" for a in range(agent.n_actions)
        ],
        "symbols": [word(symbol, symbol_words) for symbol in timeline.symbols],
        "colours": np.argsort(np.argsort(list(timeline.symbols))).tolist(),
        "names": {slot: names[state] for state, slot in timeline.slots.items() if state in names},
        "ids": timeline.ids,
        "places": places.round(2).ravel().tolist(),
        "walls": walls.ravel().tolist(),
        "bounds": [*points.min(axis=0).tolist(), *points.max(axis=0).tolist()],
        "geometry": has_geometry,
        "spacing": 0.5 if world and world.headings is not None else 1,
        "unknown": timeline.unknown,
        "frames": timeline.frames,
    }
    folder = files("selfreg_ros.report")
    page = Template((folder / "page.html").read_text("utf-8")).substitute(
        style=(folder / "page.css").read_text("utf-8"),
        script=(folder / "page.js").read_text("utf-8"),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )
    with replacing(path) as file:
        file.write(page.encode())


def _places(timeline: Timeline, world: World | None) -> tuple[np.ndarray, bool]:
    """(slots, 2) positions, and whether they are places in space rather than a free layout."""
    graph, usual = timeline.agent.graph(unreachable=True), timeline.usual_states()
    final = np.array([timeline.slots[state] for state in graph.ids.tolist()], int)
    if world is None:
        layout = learned_places(timeline.agent)
        anchors = free_layout(graph.successors) if layout is None else layout
        usual[final] = np.arange(len(final))
    else:
        layout = world_places(world)
        anchors = free_layout(world.successors) if layout is None else layout
        twins = true_states(graph, world)
        rows = Matcher(world).match(graph, spare_states=True)
        certain = np.isin(np.arange(len(final)), [] if rows is None else rows)
        trusted = certain | (usual[final] == ABSENT)
        usual[final[trusted]] = twins[trusted]
    places = np.vstack([anchors, [np.nan, np.nan]])[usual]
    return beside_neighbours(places, *timeline.links()), layout is not None
