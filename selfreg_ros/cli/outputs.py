"""The files that `learn`, `fit` and `show` can write."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from selfreg_ros.archive import replacing
from selfreg_ros.cli.options import ending_in, figure_path
from selfreg_ros.errors import InputError

if TYPE_CHECKING:
    from selfreg_ros import Agent
    from selfreg_ros.worlds import World

OPTIONS = ("out", "report", "picture", "dot", "matrices")


def add_output_options(parser: argparse.ArgumentParser, *, model: bool = True) -> None:
    add = parser.add_argument_group("files to write").add_argument
    if model:
        add("--out", type=Path, metavar="MODEL", help="the model, with its laws and experience")
    add("--report", type=ending_in(".html", ".htm"), metavar="FILE.html", help="a page to explore")
    add("--picture", type=figure_path, metavar="FILE.png", help="the graph, as PNG, SVG or PDF")
    add("--dot", type=ending_in(".dot", ".gv"), metavar="FILE.dot", help="the graph, for Graphviz")
    add("--matrices", type=ending_in(".npz"), metavar="FILE.npz", help="the transitions, for SciPy")


def check_outputs(args: argparse.Namespace, *inputs: str | Path | None) -> None:
    """Refuse before the work what could not be written after it, or would replace an input."""
    taken = {Path(path).resolve() for path in inputs if path is not None}
    for path in _requested(args):
        if path.resolve() in taken:
            raise InputError(f"{path}: this command also reads or writes that file; choose another")
        if path.is_dir() or not os.access(path.parent, os.W_OK):
            cause = "it is a folder" if path.is_dir() else f"{path.parent} is no writable folder"
            raise InputError(f"{path}: cannot be written: {cause}")
        taken.add(path.resolve())


def check_model_path(path: Path | None, n_actions: int) -> None:
    from selfreg_ros.archive import check_replaceable
    from selfreg_ros.storage import KIND, VERSION

    if path is not None:
        check_replaceable(path, kind=KIND, version=VERSION, expected={"n_actions": n_actions})


def write_outputs(
    args: argparse.Namespace,
    agent: Agent,
    title: str,
    result: str,
    write_report: Callable[[], None],
    world: World | None = None,
) -> None:
    """Write the files and print the result. Neither is lost when the other fails."""
    try:
        _write_files(args, agent, title, world)
        if args.report:
            write_report()
    finally:
        print(result)
    if (written := _requested(args)) and not getattr(args, "json", False):
        print(f"Wrote {', '.join(map(str, written))}")


def _write_files(args: argparse.Namespace, agent: Agent, title: str, world: World | None) -> None:
    if getattr(args, "out", None):
        agent.save(args.out)  # first, because it cannot be made again
    if args.dot:
        from selfreg_ros.report.export import to_dot

        with replacing(args.dot) as file:
            file.write(to_dot(agent).encode())
    if args.matrices:
        from selfreg_ros.report.export import write_matrices

        write_matrices(args.matrices, agent.graph(unreachable=True))
    if args.picture:
        from selfreg_ros.report.picture import save_picture
        from selfreg_ros.report.placement import learned_places

        graph = agent.graph(unreachable=True)
        save_picture(args.picture, graph, world=world, layout=learned_places(agent), title=title)


def _requested(args: argparse.Namespace) -> list[Path]:
    return [path for option in OPTIONS if (path := getattr(args, option, None))]
