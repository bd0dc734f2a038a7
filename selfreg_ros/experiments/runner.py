"""Seeded trials, run here, in local processes or on a Dask cluster, with the same results."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from selfreg_ros.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_TRIALS = 20  # enough to tell "19 of 20" from luck
DASK_TIMEOUT = 10  # seconds; a scheduler that is up answers at once

Case = TypeVar("Case")
Measure = TypeVar("Measure")


@dataclass(frozen=True)
class Result:
    rows: list[dict[str, Any]]  # the table: column heading -> value
    draw: Callable[[Figure], object] | None = None  # fills an empty figure
    notes: list[str] = field(default_factory=list)  # printed under the table
    data: dict[str, Any] = field(default_factory=dict)  # further detail, for --json only


@dataclass(frozen=True)
class Bench:
    """What a benchmark is given: the user's options and a way to run trials."""

    seed: int = 0
    trials: int = DEFAULT_TRIALS
    options: Namespace = field(default_factory=Namespace)
    jobs: int = 1
    dask: str | None = None
    progress: bool = False

    @property
    def seeds(self) -> list[int]:
        """One seed a trial. More trials keep the earlier ones."""
        return (np.random.SeedSequence(self.seed).generate_state(self.trials) >> 1).tolist()

    def map(
        self, trial: Callable[[Case, int], Measure], cases: Iterable[Case]
    ) -> list[list[Measure]]:
        """`trial(case, seed)` for each case and seed, as [case][trial]. Cases share their seeds."""
        from joblib import Parallel, delayed
        from tqdm import tqdm

        calls = [delayed(trial)(case, seed) for case in cases for seed in self.seeds]
        with self._backend():
            running = Parallel(return_as="generator")(calls)
            results = list(tqdm(running, total=len(calls), unit="trial", disable=not self.progress))
        return [results[first : first + self.trials] for first in range(0, len(calls), self.trials)]

    @contextmanager
    def _backend(self) -> Iterator[None]:
        from joblib import parallel_config

        if self.dask is None:
            with parallel_config(n_jobs=self.jobs):
                yield
            return
        try:
            from distributed import Client
        except ImportError as error:
            raise InputError("--dask needs Dask: pip install distributed") from error
        try:
            client = Client(self.dask, timeout=DASK_TIMEOUT)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler at {self.dask}: {error}") from error
        with client, parallel_config("dask", n_jobs=-1):
            yield
