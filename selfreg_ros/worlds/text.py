"""Turn a user's file into bytes, text or YAML, or say in one line why not."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from selfreg_ros.errors import InputError

MAX_FILE_BYTES = 128 << 20  # holds the JSON tables of a million states, or ten million log rows
MAX_YAML_BYTES = 1 << 18  # settings are a few lines, and PyYAML is slow


def read_bytes(path: str | Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with open(path, "rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error
    if len(content) > limit:
        raise InputError(f"{path}: larger than the limit of {limit / 2**20:g} MB")
    return content


def decode(content: bytes, source: str | Path) -> str:
    """UTF-8 text without its byte order mark, with every line ending as a newline."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{source}:{line}: not UTF-8 text; save the file as UTF-8") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str | Path, limit: int = MAX_FILE_BYTES) -> str:
    return decode(read_bytes(path, limit), path)


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, with their numbers and without trailing spaces."""
    lines = enumerate(map(str.rstrip, text.split("\n")), 1)
    return [(number, line) for number, line in lines if line]


def read_yaml(path: str | Path) -> Any:
    return parse_yaml(read_text(path, MAX_YAML_BYTES), path)


def parse_yaml(text: str, source: str | Path) -> Any:
    import yaml

    if len(text) > MAX_YAML_BYTES:
        raise InputError(f"{source}: larger than the limit of {MAX_YAML_BYTES >> 10} kB for YAML")
    try:
        return yaml.safe_load("\n".join(map(str.rstrip, text.split("\n"))))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}:{mark.line + 1}" if mark else source
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise InputError(f"{place}: not valid YAML: {cause}") from error


def suggestion(word: str, known: Iterable[str], closeness: float = 0.6) -> str:
    """The end of a message about a misspelt word, or nothing if no known word is close."""
    close = difflib.get_close_matches(word, list(known), 1, closeness)
    return f"; did you mean '{close[0]}'?" if close else ""


def check_keys(
    keys: Collection[Any], source: str | Path, required: Collection[str], optional: Collection[str]
) -> None:
    """Refuse a misspelt or missing key. Keys that resemble none of ours belong to other tools."""
    unused = [key for key in (*required, *optional) if key not in keys]
    for key in keys:
        if key not in required and key not in optional and (hint := suggestion(str(key), unused)):
            raise InputError(f"{source}: unknown key {key!r}{hint}")
    for key in required:
        if key not in keys:
            raise InputError(f"{source}: the key '{key}' is missing")
