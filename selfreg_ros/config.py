"""The agent's settings. The defaults suit every world that we have measured."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any

from selfreg_ros.errors import InputError


def _setting(default: int | bool, description: str, **limits: int) -> Any:
    return field(default=default, metadata={"help": description, **limits})


@dataclass(frozen=True)
class AgentConfig:
    test_depth: int = _setting(
        64, "Longest run of look-alike states that is seen through before done", min=1, max=10_000
    )
    patrol: bool = _setting(False, "Keep moving and watching for changes when done")
    log_limit: int = _setting(
        4_000_000, "Steps of raw experience kept; older ones live on as counts", min=1000, max=2**30
    )
    use_laws: bool = _setting(True, "Learn laws, and let them stand in for untried transitions")
    rivals: int = _setting(96, "Rival hypotheses kept by the local update", min=1, max=4096)
    lag: int = _setting(48, "Steps for which a local update stays open to revision", min=0, max=200)
    probe: bool = _setting(True, "Spend a few early steps on experiments that find laws")
    siblings: bool = _setting(True, "Let states that differ only in their symbol share transitions")
    refolds: int = _setting(5, "Further attempts each time that the log is folded", min=0, max=100)
    repair: bool = _setting(True, "Merge duplicate states and relearn troubled places")

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, limits = getattr(self, setting.name), setting.metadata
            if "min" in limits and not limits["min"] <= value <= limits["max"]:
                raise InputError(
                    f"{setting.name} must be from {limits['min']} to {limits['max']}, not {value}"
                )
