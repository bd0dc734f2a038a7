"""The predictors' file.

It holds what each predictor and selector was trained on, and loading trains them again. That
takes milliseconds, needs no pickle, and serves any kind of regressor.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from selfreg_ros.archive import Archive, blaming, check_replaceable, read_archive, write_archive
from selfreg_ros.errors import InputError
from selfreg_ros.predictors.bank import MAX_EXAMPLES, Bank, Example
from selfreg_ros.predictors.competition import MAX_PAIRS
from selfreg_ros.predictors.pair import Pair, Part

KIND, VERSION = "predictors", 1
_COUNTS = ("number", "n_examples", "wins", "streak", "lessons")
_PARTS = ("predictor", "selector")


def check_writable(path: str | Path, banks: Mapping[str, Bank]) -> None:
    """Raise now if `save_banks` would refuse this path later."""
    check_replaceable(path, kind=KIND, version=VERSION, expected={"variables": _variables(banks)})


def save_banks(path: str | Path, banks: Mapping[str, Bank]) -> None:
    metadata: dict[str, Any] = {"variables": _variables(banks)}
    arrays: dict[str, Any] = {}
    for kind, bank in banks.items():
        metadata[kind] = [{name: getattr(pair, name) for name in _COUNTS} for pair in bank.pairs]
        arrays[f"{kind}.examples"] = [(*e.row, *e.outcome, e.trust) for e in bank.examples]
        for index, pair in enumerate(bank.pairs):
            for role in _PARTS:
                part = getattr(pair, role)
                arrays[f"{kind}.{index}.{role}.columns"] = part.columns
                arrays[f"{kind}.{index}.{role}.examples"] = np.hstack([part.rows, part.targets])
    write_archive(
        path,
        kind=KIND,
        version=VERSION,
        metadata=metadata,
        arrays={name: np.array(values, dtype=np.int64) for name, values in arrays.items()},
        must_match=("variables",),
    )


def load_banks(path: str | Path, banks: Mapping[str, Bank]) -> None:
    """Fill the banks from a file, or raise and leave them as they were."""
    archive = read_archive(path, kind=KIND, version=VERSION)
    if (stored := archive.metadata["variables"]) != _variables(banks):
        raise InputError(f"{path}: its predictors are for other variables: {stored}")
    with blaming(path):
        loaded = {kind: _read_bank(archive, kind, bank) for kind, bank in banks.items()}
    for kind, (pairs, examples) in loaded.items():
        banks[kind].restore(pairs, examples)


def _variables(banks: Mapping[str, Bank]) -> dict[str, list[str]]:
    return {kind: list(bank.names) for kind, bank in banks.items()}


def _read_bank(archive: Archive, kind: str, bank: Bank) -> tuple[list[Pair], list[Example]]:
    width = len(bank.names)

    def table(name: str, n_more: int) -> np.ndarray:
        values = archive.arrays[f"{name}.examples"].astype(np.int64, casting="safe")
        if values.shape[1:] != (width + n_more,) or not 0 < len(values) <= MAX_EXAMPLES:
            raise ValueError(f"'{name}' has the shape {values.shape}")
        return values

    def part(name: str, n_outputs: int) -> Part:
        columns = tuple(int(column) for column in archive.arrays[f"{name}.columns"])
        if not set(columns) <= set(range(width)):
            raise ValueError(f"'{name}' reads the columns {columns}")
        values = table(name, n_outputs)
        return Part(values[:, :width], values[:, width:], columns, bank.make_regressor)

    if len(archive.metadata[kind]) > MAX_PAIRS:
        raise ValueError(f"more than {MAX_PAIRS} pairs")
    pairs = [
        Pair(
            predictor=part(f"{kind}.{index}.predictor", bank.n_outputs),
            selector=part(f"{kind}.{index}.selector", 1),
            **{name: int(counts[name]) for name in _COUNTS},
        )
        for index, counts in enumerate(archive.metadata[kind])
    ]
    rows = table(kind, bank.n_outputs + 1).tolist() if pairs else []
    return pairs, [Example(tuple(row[:width]), tuple(row[width:-1]), row[-1]) for row in rows]
