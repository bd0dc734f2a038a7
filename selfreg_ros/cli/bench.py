"""Run a named benchmark, print its table and draw its figure."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from selfreg_ros.cli import PROGRAM, Parser
from selfreg_ros.cli.options import count, figure_path, positive
from selfreg_ros.errors import InputError
from selfreg_ros.experiments import DEFAULT_TRIALS, Bench
from selfreg_ros.plugins import Plugins
from selfreg_ros.report.table import markdown_table, plain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--list", action="store_true", help="name every benchmark")
    parser.add_argument("name", nargs="?", metavar="NAME", help="a benchmark from --list")
    parser.add_argument("options", nargs=argparse.REMAINDER, help="see bench NAME --help")


def command(args: argparse.Namespace) -> None:
    benchmarks = Plugins("selfreg_ros.experiments", "benchmark")
    if args.list or args.name is None:
        print(benchmarks.listing())
        return
    if args.name not in benchmarks:
        known = ", ".join(benchmarks.names)
        raise InputError(f"there is no benchmark '{args.name}'; choose from {known}")
    module = benchmarks.load(args.name)
    parser = Parser(prog=f"{PROGRAM} bench {args.name}", description=module.__doc__)
    _add_common_options(parser, args.name, getattr(module, "TRIALS", DEFAULT_TRIALS))
    if hasattr(module, "add_arguments"):
        module.add_arguments(parser)
    options = parser.parse_args(args.options)
    options.figure.parent.mkdir(parents=True, exist_ok=True)

    bench = Bench(options.seed, options.trials, options, options.jobs, options.dask, progress=True)
    result = module.benchmark(bench)
    if options.json:
        run = {"benchmark": args.name, "seed": options.seed, "trials": options.trials}
        found = {"rows": result.rows, "notes": result.notes, "data": result.data}
        print(json.dumps(plain(run | found), allow_nan=False))
    else:
        print("\n\n".join([markdown_table(result.rows), *result.notes]))
    if result.draw is not None:
        from selfreg_ros.report.charts import save_figure

        save_figure(options.figure, result.draw)
        if not options.json:
            print(f"\nFigure: {options.figure}")


def _add_common_options(parser: argparse.ArgumentParser, name: str, trials: int) -> None:
    add = parser.add_argument
    add("--seed", type=count, default=0, help="seed of all trials (default: 0)")
    add("--trials", type=positive, default=trials, help=f"trials a case (default: {trials})")
    add("--jobs", type=positive, default=1, help="local processes (default: 1)")
    add("--dask", metavar="ADDRESS", help="run the trials on the Dask scheduler at this address")
    add("--json", action="store_true", help="print JSON instead of the table")
    add(
        "--figure",
        type=figure_path,
        default=Path("out", f"{name}.png"),
        metavar="FILE",
        help="where the figure goes (default: %(default)s)",
    )
