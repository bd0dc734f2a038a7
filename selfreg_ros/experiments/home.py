"""Concepts, words and plans in generated homes (Nagai et al.), against Q-learning and flat LDA."""

from __future__ import annotations

import argparse
from dataclasses import replace
from typing import Any

import numpy as np

from selfreg_ros.concepts import ConceptConfig
from selfreg_ros.errors import InputError
from selfreg_ros.experiments import Bench, Result, sampler
from selfreg_ros.experiments.home_trials import Setting, trial
from selfreg_ros.report.home import draw_homes
from selfreg_ros.worlds.home import THROUGH_WALL
from selfreg_ros.worlds.home_plan import load_home

TRIALS = 10
AGENTS = {
    "online": ConceptConfig(),
    "batch": ConceptConfig(online=False),
    "batch-hdp": ConceptConfig(online=False, hdp=True),
}
AVERAGED = {
    "place": "Place concepts, adjusted Rand index",
    "motion": "Motion concepts",
    "object": "Object concepts",
    "one_look": "Object concepts from a single look",
    "flat_place": "Flat LDA: place",
    "flat_motion": "Flat LDA: motion",
    "flat_object": "Flat LDA: object",
    "named": "Share of cells given their room's name",
    "states": "States of the concept dynamics",
    "true_states": "True pairs of room and object",
    "life": "Steps of life",
    "meals": "Needs met in it",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--world", default="", help="a drawn home or home-ROWSxCOLUMNS (default: random sizes)")
    add("--agents", nargs="+", choices=AGENTS, default=list(AGENTS), help="(default: all)")
    add(
        "--through-wall",
        type=float,
        default=THROUGH_WALL,
        help=f"what a wall leaves of a reference point's signal (default: {THROUGH_WALL})",
    )


def summary(homes: list[dict[str, Any]]) -> dict[str, float]:
    measures = {title: np.mean([home[key] for home in homes]) for key, title in AVERAGED.items()}
    served, steps, shortest = np.vstack([home["tasks"] for home in homes]).T
    measures["Needs and commands given"] = len(served)
    measures["Satisfied, %"] = 100 * served.mean()
    measures["Satisfied within 1.5x the shortest route, %"] = (
        100 * served @ (steps <= 1.5 * shortest) / len(served)
    )
    measures["Steps against the shortest routes"] = served @ steps / max(served @ shortest, 1)
    for key, title in ("new_commands", "New command"), ("moved_food", "Moved food"):
        ours, baseline, shortest = np.vstack([home[key] for home in homes]).mean(axis=0)
        measures[f"{title}: steps"] = ours
        measures[f"{title}: shortest route"] = shortest
        measures[f"{title}: Q-learning's steps"] = baseline
        measures[f"{title}: times fewer"] = baseline / ours
    return measures


def benchmark(bench: Bench) -> Result:
    options = bench.options
    if options.world and len(set(load_home(options.world).room_names)) < 2:
        raise InputError(f"{options.world}: the benchmark needs a home with two rooms or more")
    if not 0 < options.through_wall <= 1:
        raise InputError("--through-wall must be above 0 and at most 1")
    settings = [
        Setting(AGENTS[name], options.world, options.through_wall) for name in options.agents
    ]
    results = dict(zip(options.agents, bench.map(trial, settings), strict=True))
    columns = {name: summary(homes) for name, homes in results.items()}
    first = options.agents[0]
    rows = [{"Measure": m} | {name: c[m] for name, c in columns.items()} for m in columns[first]]
    speeds = sampler.compare(replace(bench, trials=1), sampler.available_corpora()[:1])
    note = "; ".join(
        f"{row['Sampler']} {row['Million tokens a second']:.0f} ({row['Held-out log-likelihood']})"
        for row in speeds
    )
    pictures = {name: [home.pop("picture") for home in homes] for name, homes in results.items()}
    return Result(
        rows,
        lambda figure: draw_homes(figure, pictures[first]),
        [
            f"Million Gibbs tokens a second (held-out log-likelihood): {note}",
            *sampler.missing_peers(),
        ],
        {"homes": results, "samplers": speeds},
    )
