"""A learned graph for other tools: Graphviz DOT and SciPy sparse matrices."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from selfreg_ros.archive import replacing
from selfreg_ros.worlds.equivalence import Tables

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

    from selfreg_ros import Agent, Graph

WORDS = ("action_words", "symbol_words")  # keys of Agent.notes: what a log called each number


def to_sparse(graph: Tables) -> list[csr_matrix]:
    """One (states, states) matrix an action, with a 1 at each row's most likely successor."""
    from scipy.sparse import csr_matrix

    matrices = []
    for targets in graph.successors.T:
        rows = np.flatnonzero(targets >= 0)
        matrices.append(
            csr_matrix((np.ones(len(rows)), (rows, targets[rows])), (len(targets),) * 2)
        )
    return matrices


def write_matrices(path: str | Path, graph: Graph) -> None:
    """The matrices one above the other, for `scipy.sparse.load_npz`; then `symbols` and `ids`."""
    from scipy.sparse import save_npz, vstack

    with replacing(path) as file, io.BytesIO() as matrix:
        save_npz(matrix, vstack(to_sparse(graph), format="csr"))
        matrix.seek(0)
        np.savez_compressed(file, **np.load(matrix), symbols=graph.symbols, ids=graph.ids)


def to_dot(agent: Agent) -> str:
    """Nodes are state ids. Provisional states and inferred transitions are dashed."""
    graph, called = agent.graph(unreachable=True), names_by_state(agent.names)
    action_words, symbol_words = words_of(agent)
    ids = graph.ids.tolist()
    lines = ["digraph model {", "  node [shape=box, style=rounded];"]
    for state, symbol, unsure in zip(ids, graph.symbols.tolist(), graph.provisional, strict=True):
        label = f"{called.get(state, state)}\nshows {word(symbol, symbol_words)}"
        style = ', style="rounded,dashed"' if unsure else ""
        lines.append(f"  {state} [label={_quoted(label)}{style}];")
    for state, row, tries in zip(ids, graph.successors.tolist(), graph.tries.tolist(), strict=True):
        edges: dict[tuple[int, bool], list[str]] = {}
        for action, target in enumerate(row):
            if target >= 0:
                key = (ids[target], tries[action] > 0)
                edges.setdefault(key, []).append(word(action, action_words))
        for (target, tried), actions in edges.items():
            style = "" if tried else ", style=dashed"
            lines.append(f"  {state} -> {target} [label={_quoted(', '.join(actions))}{style}];")
    return "\n".join([*lines, "}", ""])


def words_of(agent: Agent) -> list[list[str]]:
    return [agent.notes.get(key, []) for key in WORDS]


def word(number: int, words: Sequence[str]) -> str:
    if number < 0:
        return "no one symbol"
    return words[number] if number < len(words) else str(number)


def names_by_state(names: Mapping[str, int]) -> dict[int, str]:
    called: dict[int, str] = {}
    for name, state in names.items():
        called[state] = f"{called[state]}, {name}" if state in called else name
    return called


def _quoted(text: str) -> str:
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("&", "&amp;"), ("\n", "\\n")):
        text = text.replace(plain, escaped)
    return f'"{text}"'
