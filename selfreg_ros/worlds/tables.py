"""Any deterministic world as JSON: {"symbols": [...], "successors": [[...], ...], "start": 0}."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from selfreg_ros.errors import InputError
from selfreg_ros.worlds.text import check_keys
from selfreg_ros.worlds.world import World, reachable, renumbered

MAX_SYMBOL = 2**31 - 1  # what the observation topic can carry


def is_tables(text: str) -> bool:
    return text.lstrip().startswith("{") and '"image"' not in text


def parse_tables(text: str, source: object) -> World:
    try:
        tables = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{source}:{error.lineno}: not valid JSON: {error.msg}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: not valid JSON: {error}") from error
    tables = {key.lower(): value for key, value in tables.items()}
    check_keys(tables, str(source), required=("symbols", "successors"), optional=("start",))
    symbols = _integers(tables["symbols"], 1, MAX_SYMBOL, f"{source}: 'symbols' must be a list of")
    last = len(symbols) - 1
    rule = f"{source}: 'successors' must be rows of equal length that hold"
    successors = _integers(tables["successors"], 2, last, rule)
    if len(successors) != len(symbols):
        raise InputError(f"{source}: {len(symbols)} symbols, but {len(successors)} successor rows")
    start = int(_integers(tables.get("start", 0), 0, last, f"{source}: 'start' must be one of the"))
    kept = reachable(successors, start)
    note = f"using the part that holds the start: {len(kept):,} of {len(symbols):,} states"
    return World(
        symbols[kept],
        renumbered(successors, kept),
        start=int(np.searchsorted(kept, start)),
        note=note if len(kept) < len(symbols) else "",
    )


def _integers(value: Any, dimensions: int, highest: int, rule: str) -> np.ndarray:
    refusal = InputError(f"{rule} whole numbers from 0 to {highest}")
    try:
        array = np.array(value)
    except ValueError as error:
        raise refusal from error
    if array.ndim != dimensions or array.size == 0 or array.dtype.kind not in "if":
        raise refusal
    if not ((array >= 0) & (array <= highest) & (array == array.round())).all():
        raise refusal
    return array.astype(np.int64)
