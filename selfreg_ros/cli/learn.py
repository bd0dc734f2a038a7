"""Let the agent learn a simulated world, and say whether and when its model became exact."""

from __future__ import annotations

import argparse
import json
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from tqdm import tqdm

from selfreg_ros import Agent, AgentConfig
from selfreg_ros.cli.options import add_world_options, count, positive, simulator_from
from selfreg_ros.cli.outputs import (
    add_output_options,
    check_model_path,
    check_outputs,
    write_outputs,
)
from selfreg_ros.errors import INTERRUPTED_EXIT, InputError
from selfreg_ros.report.timeline import Timeline
from selfreg_ros.storage import load_learner
from selfreg_ros.worlds import Environment, Outcome, Simulator, run_agent

# A finished agent rests, so it would never find out that it was resumed in another world.
TRIAL_WALK = 200  # random steps; a wrong model is contradicted within a few dozen


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("world", metavar="WORLD", help="maze-20x30, a shipped world, a file, or gym:ID")
    add("--seed", type=count, default=0, help="of the world and the agent (default: 0)")
    add("--max-steps", type=positive, metavar="N", help="default: 100 a transition, 20,000 or more")
    add("--patrol", action="store_true", help="go on to the last step, even when done")
    add(
        "--test-depth", type=positive, metavar="N", help="longest run of look-alikes to see through"
    )
    add("--resume", nargs="?", const="", metavar="MODEL", help="go on from MODEL (default: --out)")
    add("--json", action="store_true", help="print the result as JSON")
    add_world_options(parser)
    add_output_options(parser)


def command(args: argparse.Namespace) -> int:
    stored = None if args.resume is None else Path(args.resume or args.out or "")
    is_replaced = stored and args.out and stored.resolve() == args.out.resolve()
    check_outputs(args, args.world, None if is_replaced else stored)
    simulator = simulator_from(args)
    check_model_path(args.out, simulator.n_actions)
    agent = _agent(args, stored, simulator.n_actions)
    note = simulator.world.note if isinstance(simulator, Simulator) else ""
    if note:
        print(f"{args.world}: {note}", file=sys.stderr)

    timeline = Timeline(agent) if args.report and isinstance(simulator, Simulator) else None
    with _stop_requests() as stop:
        outcome = _run(args, agent, simulator, timeline, stop)
    if outcome.world_states is None:  # an episode may have ended where nothing can be reached
        outcome = replace(outcome, states=len(agent.graph(unreachable=True).ids))
    name, verdict = Path(args.world).name, describe(outcome)
    if args.json:
        run = {"world": args.world, "seed": args.seed, "exact": outcome.exact, "done": agent.done}
        unscored = {"exact": None} if outcome.world_states is None else {}
        result = json.dumps(run | asdict(outcome) | {"laws": agent.laws(), "note": note} | unscored)
    else:
        result = "\n".join([f"{name}: {verdict}", agent.status.summary, *agent.laws()])
    world = simulator.world if isinstance(simulator, Simulator) else None

    def write_report() -> None:
        from selfreg_ros.report.page import replay, write_page

        if timeline:
            timeline.add_frame(outcome.steps)
        history = timeline or replay(agent)
        write_page(args.report, history, title=name, summary=verdict, world=world, outcome=outcome)

    write_outputs(args, agent, f"{name}: {verdict}", result, write_report, world)
    return INTERRUPTED_EXIT if stop.is_set() else 0


def describe(outcome: Outcome) -> str:
    if outcome.done_at is None:
        ending = f"not done after {outcome.steps:,} steps"
    else:
        ending = f"done at step {outcome.done_at:,}"
    if outcome.world_states is None:
        return f"{outcome.states:,} states, {ending}"
    exact = f"exact at step {outcome.exact_at:,}" if outcome.exact else "not exact"
    return f"{exact}, {outcome.states:,} states of {outcome.world_states:,}, {ending}"


def _agent(args: argparse.Namespace, stored: Path | None, n_actions: int) -> Agent:
    settings = {key: value for key in ("patrol", "test_depth") if (value := getattr(args, key))}
    if stored is None:
        return Agent(n_actions, seed=args.seed, config=AgentConfig(**settings))
    if not (args.resume or args.out):
        raise InputError("--resume needs a model: name one, or give --out")
    learner = load_learner(stored, n_actions=n_actions)
    learner.configure(replace(learner.config, **settings))
    return Agent.around(learner, args.seed)


def _run(
    args: argparse.Namespace,
    agent: Agent,
    simulator: Environment,
    timeline: Timeline | None,
    stop: threading.Event,
) -> Outcome:
    on_trial = agent.done and not args.patrol
    if on_trial:
        agent.planner.plug_in(lambda model, rng: int(rng.integers(model.n_actions)), None)
    with tqdm(total=args.max_steps, unit=" steps", disable=None, leave=False) as bar:

        def on_step(step: int, symbol: int, action: int) -> bool:
            nonlocal on_trial
            if on_trial and (step >= TRIAL_WALK or not agent.done):
                on_trial = False
                agent.planner.plug_in(None, None)
            if timeline and isinstance(simulator, Simulator):
                timeline.record(step, simulator.state)
            if bar.update():
                bar.set_postfix_str(f"{agent.status.n_states:,} states", refresh=False)
            return stop.is_set() or (agent.done and not on_trial and not args.patrol)

        return run_agent(agent, simulator, args.max_steps, until_done=False, on_step=on_step)


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Ctrl-C ends the run between two steps, so that what was learned can still be saved."""
    stop = threading.Event()

    def request(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    before = {number: signal.signal(number, request) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
