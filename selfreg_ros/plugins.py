"""Find commands and benchmarks by looking in their package, without importing all of them."""

from __future__ import annotations

import ast
import importlib
from pathlib import Path
from types import ModuleType


class Plugins:
    """The modules of a package that define a given function. Dashes stand for underscores."""

    def __init__(self, package: str, function: str) -> None:
        self._package = package
        folder = Path(importlib.import_module(package).__path__[0])
        sources = {path.stem: path.read_text("utf-8") for path in sorted(folder.glob("[!_]*.py"))}
        self._sources = {
            name.replace("_", "-"): source
            for name, source in sources.items()
            if f"\ndef {function}(" in source
        }

    def __contains__(self, name: str) -> bool:
        return name in self._sources

    @property
    def names(self) -> list[str]:
        return list(self._sources)

    def load(self, name: str) -> ModuleType:
        return importlib.import_module(f"{self._package}.{name.replace('-', '_')}")

    def summaries(self) -> dict[str, str]:
        """The first line of each module's docstring."""
        return {
            name: (ast.get_docstring(ast.parse(source)) or "").partition("\n")[0]
            for name, source in self._sources.items()
        }

    def listing(self) -> str:
        width = max(map(len, self.names), default=0)
        return "\n".join(f"  {name:{width}}  {text}" for name, text in self.summaries().items())
