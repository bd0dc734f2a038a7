"""Learn a model from a CSV log or a rosbag2, and say how well it predicts a held-out part."""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from selfreg_ros import Agent
from selfreg_ros.cli.options import positive, share
from selfreg_ros.cli.outputs import (
    add_output_options,
    check_model_path,
    check_outputs,
    write_outputs,
)
from selfreg_ros.errors import InputError
from selfreg_ros.logs import Log, read_log
from selfreg_ros.logs.log import MAX_ACTIONS
from selfreg_ros.logs.prediction import Prediction, predict
from selfreg_ros.report.export import WORDS

HELD_OUT = 0.1
MAX_LISTED = 50  # words printed; --json gives them all
MAX_HELD_OUT = 10_000  # steps; enough for an accuracy good to a point


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("log", type=Path, metavar="LOG", help="a CSV file, or a bag's folder, .db3 or .mcap")
    add(
        "--held-out",
        type=share,
        default=HELD_OUT,
        metavar="P",
        help="share of the log, at its end, to test on; 0 skips the test (default: %(default)s)",
    )
    add(
        "--actions", type=positive, metavar="N", help="their number, if the log lacks the last ones"
    )
    add("--namespace", help="which agent's topics to read, if the bag has several")
    add("--json", action="store_true", help="print the result as JSON")
    add_output_options(parser)


def command(args: argparse.Namespace) -> None:
    check_outputs(args, args.log)
    log = read_log(args.log, namespace=args.namespace)
    n_actions = args.actions or log.n_actions
    if not log.n_actions <= n_actions <= MAX_ACTIONS:
        raise InputError(f"{args.log}: --actions must be from {log.n_actions} to {MAX_ACTIONS}")
    check_model_path(args.out, n_actions)

    prediction = _test(log, n_actions, args.held_out)
    agent = Agent.fit(n_actions, log.episodes)
    words = dict(zip(WORDS, (log.action_words, log.symbol_words), strict=True))
    agent.notes.update(words)
    n_states, n_episodes = len(agent.graph(unreachable=True).symbols), len(log.episodes)
    summary = f"{n_states:,} states from {log.steps:,} steps in {n_episodes:,} episode"
    summary += "." if n_episodes == 1 else "s."
    if prediction:
        summary += (
            f" Without the last {prediction.steps:,} steps, it predicted {prediction.accuracy:.1%}"
            f" of their observations; a table without memory predicted {prediction.baseline:.1%}."
        )
    if args.json:
        sizes = {"steps": log.steps, "episodes": n_episodes, "actions": n_actions}
        found = {"states": n_states, "held_out": prediction and asdict(prediction)}
        result = json.dumps(sizes | found | {"laws": agent.laws()} | words)
    else:
        legend = [
            f"{kind}: " + ", ".join(f"{n} = {word!r}" for n, word in enumerate(used[:MAX_LISTED]))
            for kind, used in (("actions", log.action_words), ("symbols", log.symbol_words))
            if used
        ]
        result = "\n".join([f"{args.log.name}: {summary}", *legend, *agent.laws()])

    def write_report() -> None:
        from selfreg_ros.report.page import replay, write_page

        write_page(args.report, replay(agent), title=args.log.name, summary=summary)

    write_outputs(args, agent, args.log.name, result, write_report)


def _test(log: Log, n_actions: int, held_out: float) -> Prediction | None:
    """Fit on the start of the log and predict its end."""
    steps = min(round(held_out * log.steps), MAX_HELD_OUT, log.steps - 1)
    if steps == 0:
        return None
    seen, unseen = log.split(log.steps - steps)
    return predict(Agent.fit(n_actions, seen).graph(unreachable=True), seen, unseen)
