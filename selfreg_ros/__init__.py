"""Agents that learn the hidden structure of their world from symbols alone."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from selfreg_ros.agent import Agent
    from selfreg_ros.config import AgentConfig

__all__ = ["Agent", "AgentConfig"]

_HOMES = {"Agent": "agent", "AgentConfig": "config"}


def __getattr__(name: str) -> Any:
    # Lazy, because launch files import this package under a Python that may lack numba.
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
