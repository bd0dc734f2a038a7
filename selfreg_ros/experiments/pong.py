"""Local predictors in three paddle tasks in turn, against four other players (Ohigashi, fig. 4)."""

from __future__ import annotations

import argparse
import time
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.pong_players import BallFollower, ModelFree, Player, TruePhysics, play
from selfreg_ros.predictors import PredictiveLearner
from selfreg_ros.predictors.paddle_adapter import PaddleAdapter
from selfreg_ros.worlds.paddle import TASKS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TRIALS, RALLIES, BLOCK = 5, 10_000, 100  # the paper's runs, rallies a task, and rallies a point
FINAL_SHARE = 10  # the last tenth of a task is "final", and the first task is replayed that long
RECOVERED = 0.9  # of the true-physics controller's returns
CLOSE_UP, CLOSE_UP_BLOCK = 100, 5  # rallies after each change, in the figure's lower row

OURS, FOUND, WIPED = "Predictors kept", "Inputs self-found", "Predictors wiped"
MODEL_FREE, TRUE, FOLLOWER = "Model-free", "True physics", "Follows the ball"
PLAYERS = (OURS, FOUND, WIPED, MODEL_FREE, TRUE, FOLLOWER)
PHASES = (*TASKS, "normal again")


@dataclass(frozen=True)
class Run:
    returned: list[np.ndarray]  # for each phase, whether each rally was returned
    seconds: float  # of CPU time in the three tasks, simulator included
    pairs: list[dict[str, int]]  # after each phase, by kind
    relearned: list[int]  # in each phase, lessons given to world predictors from earlier ones
    laws: list[str]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rallies",
        type=_rallies,
        default=RALLIES,
        help="rallies of each task, a multiple of 100 (default: %(default)s)",
    )


def _rallies(text: str) -> int:
    if not text.isdecimal() or int(text) == 0 or int(text) % BLOCK:
        raise argparse.ArgumentTypeError(f"expected a multiple of {BLOCK}, not {text!r}")
    return int(text)


def make_player(name: str, seed: int) -> Player:
    if name == MODEL_FREE:
        return ModelFree(seed)
    if name in (TRUE, FOLLOWER):
        return TruePhysics() if name == TRUE else BallFollower()
    return PredictiveLearner(PaddleAdapter(find_inputs=name == FOUND), seed=seed)


def trial(name: str, seed: int, rallies: int = RALLIES) -> Run:
    play(make_player(name, seed), "normal", 3, seed)  # compiles the kernels, off the clock
    player = make_player(name, seed)
    returned, pairs, relearned, seconds = [], [], [], []
    for phase, task in enumerate((*TASKS, "normal")):
        if name == WIPED:
            player = make_player(name, seed + phase)
        banks = player.model.banks if isinstance(player, PredictiveLearner) else {}
        lessons = {pair: pair.lessons for pair in banks["world"].pairs} if banks else {}
        length = rallies if phase < len(TASKS) else rallies // FINAL_SHARE
        started = time.process_time()
        returned.append(play(player, task, length, seed + phase))
        seconds.append(time.process_time() - started)
        pairs.append({kind: len(bank.pairs) for kind, bank in banks.items()})
        relearned.append(sum(pair.lessons - before for pair, before in lessons.items()))
    laws = player.laws() if isinstance(player, PredictiveLearner) else []
    return Run(returned, sum(seconds[: len(TASKS)]), pairs, relearned, laws)


def rallies_to_recover(rates: np.ndarray, true_rates: np.ndarray) -> float:
    """The rally from which a player keeps up with 90% of the true-physics controller.

    It is where the running shortfall peaks, which is where the best non-decreasing fit to their
    difference crosses zero. So it needs no window, and a lucky streak does not count. A peak in
    the last tenth counts as never.
    """
    shortfall = np.concatenate([[0.0], np.cumsum(RECOVERED * true_rates - rates)])
    peak = int(shortfall.argmax())
    return peak + 1 if peak < len(rates) - len(rates) // FINAL_SHARE else np.inf


def benchmark(bench: Bench) -> Result:
    rallies = bench.options.rallies
    runs = dict(zip(PLAYERS, bench.map(partial(trial, rallies=rallies), PLAYERS), strict=True))
    curves = {
        name: [np.mean([run.returned[k] for run in runs[name]], axis=0) for k in range(len(PHASES))]
        for name in PLAYERS
    }
    rows: list[dict[str, Any]] = []
    for k, phase in enumerate(PHASES):
        finals = {name: 100 * curves[name][k][-rallies // FINAL_SHARE :].mean() for name in PLAYERS}
        rows += [
            {
                "Task": phase,
                "Player": name,
                "Final return rate, %": round(finals[name], 1),
                "Of true physics, %": round(100 * finals[name] / finals[TRUE], 1),
                "Rallies to 90%": rallies_to_recover(curves[name][k], curves[TRUE][k]),
            }
            for name in PLAYERS
        ]
    seconds = {name: float(np.mean([run.seconds for run in runs[name]])) for name in PLAYERS}
    notes = [
        "CPU seconds for one run of the three tasks, simulator included: "
        + ", ".join(f"{name.lower()} {value:.1f}" for name, value in seconds.items()),
        *(_describe_pairs(name, runs[name]) for name in (OURS, FOUND)),
        "Inputs found in the first run:\n  " + "\n  ".join(runs[FOUND][0].laws),
        "The paper's text gives no numbers for its figure 4.",
    ]
    data = {
        "seconds": seconds,
        "pairs": {name: [run.pairs for run in runs[name]] for name in (OURS, FOUND)},
        "relearned": {name: [run.relearned for run in runs[name]] for name in (OURS, FOUND)},
        "curves": {name: _blocks(np.concatenate(curves[name][:-1]), BLOCK) for name in PLAYERS},
    }
    return Result(rows, partial(_draw, curves=curves), notes, data)


def _describe_pairs(name: str, runs: list[Run]) -> str:
    counts = [
        f"{kind} " + ", ".join(f"{count:g}" for count in np.mean(table, axis=0).round(1))
        for kind in runs[0].pairs[0]
        for table in [[[after[kind] for after in run.pairs] for run in runs]]
    ]
    relearned = sum(sum(run.relearned) for run in runs)
    return (
        f"{name}, mean pairs after each task: {'; '.join(counts)}."
        f" World predictors from earlier tasks were trained again {relearned} times in all."
    )


def _blocks(rates: np.ndarray, size: int) -> np.ndarray:
    return 100 * rates.reshape(-1, size).mean(axis=1)


def _draw(figure: Figure, curves: dict[str, list[np.ndarray]]) -> None:
    panels = figure.subplot_mosaic([["all"] * len(TASKS), list(TASKS)], sharey=True)
    rallies = len(curves[TRUE][0])
    for order, name in enumerate(PLAYERS):
        style: dict[str, Any] = {"linewidth": 1.0, "color": f"C{order}", "zorder": 10 - order}
        if name == TRUE:
            style |= {"color": "black", "linestyle": ":", "zorder": 11}
        whole = _blocks(np.concatenate(curves[name][: len(TASKS)]), BLOCK)
        panels["all"].plot(BLOCK * np.arange(1, len(whole) + 1), whole, label=name, **style)
        for task, rates in zip(TASKS, curves[name], strict=False):
            start = _blocks(rates[:CLOSE_UP], CLOSE_UP_BLOCK)
            panels[task].plot(CLOSE_UP_BLOCK * np.arange(1, len(start) + 1), start, **style)
    for k, task in enumerate(TASKS):
        panels["all"].axvline(k * rallies, color="grey", linewidth=0.5)
        panels["all"].text((k + 0.5) * rallies, 3, task, horizontalalignment="center")
        panels[task].set_xlabel(f"first rallies of {task}")
    panels["all"].set(xlabel="rallies", ylabel="returned, %", ylim=(0, 103))
    panels["all"].set_xlim(0, len(TASKS) * rallies)
    panels["normal"].set_ylabel("returned, %")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
