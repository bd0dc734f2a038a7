"""The search behind the settings of `bench pong`'s model-free player."""

from dataclasses import asdict, replace

import numpy as np

from selfreg_ros.experiments import Bench, Result
from selfreg_ros.experiments.pong import RALLIES
from selfreg_ros.experiments.pong_players import ModelFree, ModelFreeSettings, play

TRIALS = 2
CHOICES: dict[str, tuple[float, ...]] = {
    "tilings": (1, 8, 16, 32, 64),
    "tile": (4, 6, 8, 10, 15),
    "actor_rate": (1.0, 2.0, 4.0, 8.0, 16.0),
    "critic_rate": (0.05, 0.1, 0.2, 0.5, 1.0),
    "discount": (0.9, 0.95, 0.98, 1.0),
    "trace": (0.0, 0.7, 0.8, 0.9, 1.0),
}


def trial(settings: ModelFreeSettings, seed: int) -> float:
    return 100 * float(play(ModelFree(seed, settings), "normal", RALLIES, seed).mean())


def benchmark(bench: Bench) -> Result:
    """Vary each setting in turn, from the defaults, and keep the value that returns most balls."""
    best = ModelFreeSettings()
    scores: dict[ModelFreeSettings, float] = {}
    for name, values in CHOICES.items():
        varied = (replace(best, **{name: value}) for value in values)  # type: ignore[arg-type]
        untried = [settings for settings in varied if settings not in scores]
        scores.update(zip(untried, np.mean(bench.map(trial, untried), axis=1), strict=True))
        best = max(scores, key=scores.__getitem__)
    rows = [asdict(settings) | {"Returned, %": score} for settings, score in scores.items()]
    return Result(rows, notes=[f"Best: {best}"])
