from pathlib import Path

import pytest

from selfreg_ros.errors import InputError
from selfreg_ros.nodes.journal import NO_STAMP, Journal

VERSION_1 = Path(__file__).with_name("data") / "version-1.journal"


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "model"
    path.write_bytes(b"a model")
    return path


def reread(model):
    journal = Journal(model)
    try:
        return journal.read()
    finally:
        journal.close(remove=False)


def test_a_journal_cut_anywhere_yields_its_whole_records(model):
    journal = Journal(model)
    journal.restart((4, 9))
    header = journal.path.stat().st_size
    records = [(4, 10, 2, 2**31 - 1), (5, 0, -1, 0)]
    for record in records:
        journal.append(*record)
    journal.close(remove=False)
    content = journal.path.read_bytes()
    for size in range(len(content) + 1):
        journal.path.write_bytes(content[:size])
        whole = ((4, 9), records[: (size - header) // 16]) if size >= header else (NO_STAMP, [])
        assert reread(model) == whole


def test_version_1_is_read_but_only_beside_its_own_model(model):
    model.with_name("model.journal").write_bytes(VERSION_1.read_bytes())
    assert reread(model) == ((4, 9), [(4, 10, 2, 7)])
    model.write_bytes(b"another model")
    assert reread(model) == (NO_STAMP, [])


def test_a_foreign_file_is_left_alone(model):
    model.with_name("model.journal").write_text("Dear diary")
    with pytest.raises(InputError, match="not a journal"):
        reread(model)
    assert model.with_name("model.journal").read_text() == "Dear diary"


def test_a_second_learner_is_refused(model):
    first = Journal(model)
    with pytest.raises(InputError, match="another learner"):
        Journal(model)
    first.close(remove=True)
    assert list(model.parent.iterdir()) == [model]
