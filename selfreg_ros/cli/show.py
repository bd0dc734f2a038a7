"""Describe a stored model, and write its page, picture or exports."""

from __future__ import annotations

import argparse
from pathlib import Path

from selfreg_ros import Agent
from selfreg_ros.cli.outputs import add_output_options, check_outputs, write_outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a stored model")
    add_output_options(parser, model=False)
    parser.epilog = "With no file named, the page goes to the model's name with .html added."


def command(args: argparse.Namespace) -> None:
    agent, name = Agent.load(args.model), args.model.name
    if not (args.report or args.picture or args.dot or args.matrices):
        args.report = args.model.with_name(f"{name}.html")
    check_outputs(args, args.model)
    summary = f"{agent.status.n_states:,} states, {agent.n_actions} actions. {agent.status.summary}"
    names = [f"{label!r} is state {state}" for label, state in agent.names.items()]
    result = "\n".join([f"{name}: {summary}", *agent.laws(), *names])

    def write_report() -> None:
        from selfreg_ros.report.page import replay, write_page

        write_page(args.report, replay(agent), title=name, summary=summary)

    write_outputs(args, agent, name, result, write_report)
