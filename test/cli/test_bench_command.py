import json
import sys

import pytest

import selfreg_ros.experiments
from selfreg_ros.cli import main
from selfreg_ros.experiments import Bench

MODULE = '''"""Sums of the seeds."""
import operator
from selfreg_ros.experiments import Result
from selfreg_ros.report.charts import bars

TRIALS = 2

def add_arguments(parser):
    parser.add_argument("--factor", type=int, default=1)

def benchmark(bench):
    found = bench.map(operator.mul, [0, bench.options.factor])
    rows = [{"Case": n, "Ours": sum(r), "Paper": float("inf")} for n, r in enumerate(found)]
    return Result(rows, bars("Case", ["Ours", "Paper"], rows), ["A note."])
'''


@pytest.fixture
def dropped_in(tmp_path, monkeypatch):
    (tmp_path / "toy_sums.py").write_text(MODULE)
    (tmp_path / "helper.py").write_text("raise RuntimeError('not a benchmark')")
    monkeypatch.setattr(selfreg_ros.experiments, "__path__", [str(tmp_path)])
    monkeypatch.chdir(tmp_path)
    yield
    sys.modules.pop("selfreg_ros.experiments.toy_sums", None)


def test_a_dropped_in_module_is_listed_and_run(dropped_in, tmp_path, capsys):
    assert main(["bench", "--list"]) == 0
    assert capsys.readouterr().out == "  toy-sums  Sums of the seeds.\n"
    assert main(["bench", "toy-sums"]) == 0
    printed = capsys.readouterr()
    assert f"| 1    | {sum(Bench(0, 2).seeds):,} | never |" in printed.out
    assert "A note." in printed.out and "4/4" in printed.err
    assert (tmp_path / "out/toy-sums.png").read_bytes().startswith(b"\x89PNG")


def test_json_from_two_processes(dropped_in, capsys):
    words = ["--json", "--jobs", "2", "--seed", "5", "--trials", "3", "--factor", "2"]
    assert main(["bench", "toy-sums", *words]) == 0
    row = json.loads(capsys.readouterr().out)["rows"][1]
    assert row == {"Case": 1, "Ours": 2 * sum(Bench(5, 3).seeds), "Paper": None}


def test_more_trials_keep_the_earlier_seeds():
    assert Bench(1, 5).seeds[:3] == Bench(1, 3).seeds
    assert not set(Bench(1, 50).seeds) & set(Bench(2, 50).seeds)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["lern"], "no command 'lern'"),
        (["bench", "helper"], "no benchmark 'helper'"),
        (["bench", "toy-sums", "--trials", "0"], "1 or more, not '0'"),
    ],
)
def test_mistakes_get_one_line(dropped_in, capsys, words, message):
    assert main(words) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
