"""ROS parameters from typed config dataclasses, which stay the one source of defaults."""

import dataclasses
import difflib
import math
import typing
from typing import Any, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from selfreg_ros.errors import InputError

Config = TypeVar("Config")

_KIND_NAMES = {bool: "true or false", int: "an integer", float: "a number", str: "text"}
_INT64_MAX = 2**63 - 1
# How alike an undeclared key and a declared one must be for the first to count as a typo.
_TYPO_LIKENESS = 0.75


def declare_config(node: Node, config_class: type[Config], prefix: str = "") -> Config:
    """Declare each field as a read-only parameter, and return the config that the user set.

    Fields are bool, int, float, str, tuples of one of these, or nested dataclasses, which become
    `group.name`. A field's metadata may hold `help`, `min` and `max`.
    """
    kinds = typing.get_type_hints(config_class)
    values: dict[str, Any] = {}
    for field in dataclasses.fields(typing.cast(Any, config_class)):
        name, kind = prefix + field.name, kinds[field.name]
        if dataclasses.is_dataclass(kind):
            values[field.name] = declare_config(node, typing.cast(type, kind), f"{name}.")
        else:
            values[field.name] = _declare(node, name, kind, field)
    return config_class(**values)


def check_for_typos(node: Node) -> None:
    """Refuse a misspelt key. Other unknown keys may be meant for other nodes, under `/**`."""
    declared = list(node.get_parameters_by_prefix(""))
    for name in _overrides(node):
        if node.has_parameter(name) or name.startswith("qos_overrides."):
            continue
        if close := difflib.get_close_matches(name.lower(), declared, 1, _TYPO_LIKENESS):
            raise InputError(f"unknown parameter '{name}'; did you mean '{close[0]}'?")
        node.get_logger().warning(f"ignoring '{name}', which is not a parameter of this node")


def _overrides(node: Node) -> dict[str, Any]:
    return node._parameter_overrides  # rclpy has no public way to list undeclared overrides


def _declare(node: Node, name: str, kind: Any, field: dataclasses.Field) -> Any:
    given = _overrides(node).get(name)
    low, high = field.metadata.get("min"), field.metadata.get("max")
    if given is not None and given.value is not None:
        value = _convert(name, kind, given.value, low, high)
    elif field.default is not dataclasses.MISSING:
        value = field.default
    else:
        raise InputError(f"the parameter '{name}' must be set")

    descriptor = ParameterDescriptor(description=field.metadata.get("help", ""), read_only=True)
    if kind is int and low is not None:
        top = _INT64_MAX if high is None else high
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=top)]
    if kind is float and low is not None:
        top = math.inf if high is None else float(high)
        descriptor.floating_point_range = [FloatingPointRange(from_value=float(low), to_value=top)]
    shown = list(value) if isinstance(value, tuple) else kind(value)
    node.declare_parameter(name, shown, descriptor, ignore_override=True)
    return value


def _convert(name: str, kind: Any, value: Any, low: float | None, high: float | None) -> Any:
    if typing.get_origin(kind) is tuple:
        if isinstance(value, bool | int | float | str):
            raise InputError(f"the parameter '{name}' must be a list, not {value!r}")
        return tuple(_convert(name, typing.get_args(kind)[0], item, low, high) for item in value)
    if type(value) is int and kind in (float, str):  # YAML reads `1` as an integer
        value = kind(value)
    if type(value) is not kind or (kind is float and math.isnan(value)):
        raise InputError(f"the parameter '{name}' must be {_KIND_NAMES[kind]}, not {value!r}")
    if low is not None and value < low:
        raise InputError(f"the parameter '{name}' must be at least {low}, not {value}")
    if high is not None and value > high:
        raise InputError(f"the parameter '{name}' must be at most {high}, not {value}")
    return value
