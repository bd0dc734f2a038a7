"""A robot's parameter file: finding it, and reading it without ROS."""

import re
from dataclasses import fields
from pathlib import Path
from typing import Any

from selfreg_ros.errors import InputError
from selfreg_ros.robot.config import Robot
from selfreg_ros.share import share_dir

_EXPONENT = re.compile(r"[-+]?[0-9]+\.?[0-9]*[eE][-+]?[0-9]+")  # a number to ROS, text to PyYAML


def robot_file(name: str) -> Path:
    """A shipped robot by name, or a file by path."""
    shipped = {path.stem: path for path in (share_dir() / "config").glob("turtlebot*.yaml")}
    path = shipped.get(name.lower(), Path(name).expanduser())
    if not path.is_file():
        raise InputError(f"{name}: neither a file nor one of {', '.join(sorted(shipped))}")
    return path


def load_robot(name: str) -> Robot:
    from selfreg_ros.worlds.text import check_keys, read_yaml

    path = robot_file(name)
    try:
        given = dict(read_yaml(path)["/**"]["ros__parameters"])
    except (KeyError, TypeError):
        raise InputError(f"{path}: expected settings under '/**:' and 'ros__parameters:'") from None
    names = [[setting.name for setting in fields(group)] for group in Robot()]
    check_keys(given, path, (), [name for group in names for name in group])
    groups: list[Any] = []
    try:
        for group, keys in zip(Robot(), names, strict=True):
            values = {k: _typed(k, given[k], getattr(group, k)) for k in keys if k in given}
            groups.append(type(group)(**values))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Robot(*groups)


def _typed(name: str, value: Any, default: Any) -> Any:
    if isinstance(default, tuple) and isinstance(value, list):
        return tuple(_typed(name, item, default[0]) for item in value)
    if isinstance(value, str) and _EXPONENT.fullmatch(value):
        value = float(value)
    if type(value) is type(default) or (type(value) is int and type(default) is float):
        return type(default)(value)
    raise InputError(f"{name} must be of the same kind as {default}, not {value!r}")
