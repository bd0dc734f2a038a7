"""CSV logs: each row holds an observation and the action that was taken after it."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from selfreg_ros.errors import InputError
from selfreg_ros.logs.log import MAX_ACTIONS, NO_ACTION, Log
from selfreg_ros.worlds.tables import MAX_SYMBOL
from selfreg_ros.worlds.text import read_text, suggestion

DELIMITERS = ",;\t|"
MAX_TITLE_ROWS = 50  # how far down the header is looked for
COLUMNS = {
    "observation": "observation",
    "obs": "observation",
    "symbol": "observation",
    "action": "action",
    "episode": "episode",
    "step": "step",
}
_WHOLE = re.compile(r"\+?([0-9]{1,18})(?:[.,]00?)?")  # spreadsheets may write 3 as 3.0 or 3,00
_NO_VALUE = re.compile(r"nan|n/?a|null|-?inf(inity)?|#[a-z/0]+[!?]?|-")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:[.,' ][0-9]{3})+(?:[.,]00?)?")
_THOUSANDS = re.compile(r"[.,'\s](?=[0-9]{3}\b)")


def read_csv(path: Path) -> Log:
    rows, names = _table(read_text(path), path)
    at = {name: column for column, name in enumerate(names)}
    symbols, actions, episodes = _Vocabulary(), _Vocabulary(), _Vocabulary()
    steps: list[tuple[int, int, int, int]] = []
    episode = -1
    for line, cells in rows:
        seen, action = cells[at["observation"]], cells[at["action"]]
        if not seen:
            raise InputError(f"{path}:{line}: the observation is missing")
        label = cells[at["episode"]] if "episode" in at else ""
        if label:  # people write it once, at the top of each episode
            episode = episodes.code(label, line)
        number = _step_number(cells[at["step"]], path, line) if "step" in at else len(steps)
        answer = actions.code(action, line) if action else NO_ACTION
        step = (episode, number, symbols.code(seen, line), answer)
        if not steps or step != steps[-1]:
            steps.append(step)
    if not steps:
        raise InputError(f"{path}: there are no rows under the header")
    for vocabulary in (symbols, actions, episodes):
        vocabulary.check(path)

    in_episode, numbers, symbol_codes, action_codes = np.array(steps).T
    follows = (np.diff(in_episode) == 0) & (np.diff(numbers) == 1)
    if len(follows) and not follows.any() and "step" in at:
        raise InputError(f"{path}: the step column must count up by one from row to row")
    symbol_of, symbol_words = symbols.numbering(MAX_SYMBOL)
    action_of, action_words = actions.numbering(MAX_ACTIONS - 1)
    taken = np.append(action_of, NO_ACTION)[action_codes]
    log = Log.from_steps(symbol_of[symbol_codes], taken, follows, path)
    return replace(log, action_words=action_words, symbol_words=symbol_words)


class _Vocabulary:
    """Codes for the values of a column. Case matters only in single letters, as in a and A."""

    def __init__(self) -> None:
        self._by_spelling: dict[str, int] = {}
        self._by_value: dict[int | str, int] = {}
        self._fault = ""

    def code(self, text: str, line: int) -> int:
        if text not in self._by_spelling:
            word = unicodedata.normalize("NFKC", text)
            word = " ".join(word.casefold().split()) if len(word) > 1 else word
            whole = _WHOLE.fullmatch(word)
            if not (whole or self._fault) and (flaw := _flaw(word)):
                self._fault = f"{line}: {text!r} {flaw}"
            value = int(whole[1]) if whole else word
            self._by_spelling[text] = self._by_value.setdefault(value, len(self._by_value))
        return self._by_spelling[text]

    def check(self, path: Path) -> None:
        """Among numbers, NaN or 1,500 is a flawed number, and must not turn them all to words."""
        words = [value for value in self._by_value if isinstance(value, str)]
        if 0 < len(words) < len(self._by_value) and all(map(_flaw, words)):
            raise InputError(f"{path}:{self._fault}")

    def numbering(self, highest: int) -> tuple[np.ndarray, list[str]]:
        """The number for each code. Usable numbers stay; anything else is numbered by spelling."""
        values = list(self._by_value)
        if all(isinstance(value, int) and value <= highest for value in values):
            return np.array(values, np.int64), []
        words = sorted(map(str, values))
        number = {word: index for index, word in enumerate(words)}
        return np.array([number[str(value)] for value in values]), words


def _flaw(word: str) -> str | None:
    if _GROUPED.fullmatch(word):
        return "may be a fraction or thousands; write whole numbers without separators"
    return "stands where a number should" if _NO_VALUE.fullmatch(word) else None


def _table(text: str, path: Path) -> tuple[Iterator[tuple[int, list[str]]], list[str]]:
    """The data rows and the column names, split by the delimiter that reveals the header."""
    nearest: tuple[int, list[str]] | None = None
    for delimiter in DELIMITERS:
        rows = _rows(text, delimiter, path)
        try:
            for line, header in islice(rows, MAX_TITLE_ROWS):
                names = [_column_name(cell) for cell in header]
                if "observation" in names and "action" in names:
                    _check_header(names, f"{path}:{line}")
                    return _data(rows, names, path), names
                if "observation" in names or "action" in names:
                    nearest = line, names
        except _SplitError:
            continue
    if nearest is None:
        raise InputError(f"{path}: no header row with the columns 'observation' and 'action'")
    line, names = nearest
    missing = "action" if "observation" in names else "observation"
    found = ", ".join(map(repr, filter(None, names[:10])))
    raise InputError(f"{path}:{line}: the header has no column '{missing}', only {found}")


def _column_name(cell: str) -> str:
    name = cell.casefold().strip("# :")
    return COLUMNS.get(name) or COLUMNS.get(name.removesuffix("s"), name)


def _check_header(names: list[str], place: str) -> None:
    for name in set(COLUMNS.values()):
        if names.count(name) > 1:
            raise InputError(f"{place}: two columns could be the {name}; rename one")
    if "episode" not in names:  # without it, separate runs would silently be joined
        for name in names:
            if hint := suggestion(name, ["episode"], closeness=0.75):
                raise InputError(f"{place}: unknown column {name!r}{hint}")


class _SplitError(InputError):
    pass


def _rows(text: str, delimiter: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        line = 1
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise _SplitError(f"{path}:{line}: not valid CSV: {error}") from error


def _data(
    rows: Iterator[tuple[int, list[str]]], names: list[str], path: Path
) -> Iterator[tuple[int, list[str]]]:
    used = [names.index("observation"), names.index("action")]
    for line, cells in rows:
        if any(cells[len(names) :]):
            raise InputError(f"{path}:{line}: {len(cells)} cells, but {len(names)} columns")
        if cells[0].startswith(("# ", "```")) and not any(cells[1:]):
            continue
        cells += [""] * (len(names) - len(cells))
        if "\n" in cells[used[0]] or "\n" in cells[used[1]]:
            raise InputError(f"{path}:{line}: a quotation mark is not closed on this line")
        if _is_header(cells[used[0]], cells[used[1]]):
            if "episode" in names or "step" in names:
                continue
            raise InputError(f"{path}:{line}: a second header; add an episode column to join logs")
        yield line, cells


def _is_header(seen: str, action: str) -> bool:
    return action.casefold() in ("action", "actions") and _column_name(seen) == "observation"


def _step_number(text: str, path: Path, line: int) -> int:
    if text.isdecimal() and len(text) < 18:
        return int(text)
    if not (whole := _WHOLE.fullmatch(_THOUSANDS.sub("", text))):
        raise InputError(f"{path}:{line}: the step {text[:40]!r} is not a whole number")
    return int(whole[1])
