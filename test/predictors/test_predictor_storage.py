from pathlib import Path

import pytest

from selfreg_ros.archive import read_archive, write_archive
from selfreg_ros.errors import InputError
from selfreg_ros.experiments.pong_players import play
from selfreg_ros.predictors import PredictiveLearner
from selfreg_ros.predictors.paddle_adapter import PaddleAdapter

VERSION_1 = Path(__file__).parent / "data" / "predictors-v1.npz"


def loaded(path, **options):
    learner = PredictiveLearner(PaddleAdapter(**options))
    learner.load(path)
    return learner


@pytest.mark.parametrize("rallies", [0, 2, 100])
@pytest.mark.parametrize("find_inputs", [False, True])
def test_a_loaded_learner_predicts_what_the_saved_one_did(tmp_path, rallies, find_inputs):
    learner = PredictiveLearner(PaddleAdapter(find_inputs=find_inputs))
    play(learner, "normal", rallies, seed=0)
    learner.save(tmp_path / "p.npz")
    copy = loaded(tmp_path / "p.npz", find_inputs=find_inputs)
    assert copy.laws() == learner.laws()
    for kind, bank in learner.model.banks.items():
        other = copy.model.banks[kind]
        assert other.examples == bank.examples
        for example in bank.examples:
            unseen = tuple(value + 7 for value in example.row)
            assert other.predict(example.row) == bank.predict(example.row)
            assert other.predict(unseen) == bank.predict(unseen)


@pytest.mark.parametrize("find_inputs", [False, True])
def test_a_version_1_file_plays_well_at_once(find_inputs):
    assert play(loaded(VERSION_1, find_inputs=find_inputs), "normal", 20, seed=5).all()


def test_a_file_for_other_variables_is_neither_loaded_nor_overwritten(tmp_path):
    path = tmp_path / "p.npz"
    path.write_bytes(VERSION_1.read_bytes())
    adapter = PaddleAdapter(find_inputs=True)
    adapter.variables = ("a", "b", "c", "d")
    with pytest.raises(InputError, match="other variables"):
        PredictiveLearner(adapter).load(path)
    with pytest.raises(InputError, match="not be overwritten"):
        PredictiveLearner(adapter).save(path)
    assert path.read_bytes() == VERSION_1.read_bytes()


@pytest.mark.parametrize("name", ["reward.examples", "reward.0.selector.columns"])
def test_a_damaged_file_changes_nothing(tmp_path, name):
    archive = read_archive(VERSION_1, kind="predictors", version=1)
    arrays = {**archive.arrays, name: [99]}
    path = tmp_path / "p.npz"
    write_archive(path, kind="predictors", version=1, metadata=archive.metadata, arrays=arrays)
    learner = PredictiveLearner(PaddleAdapter())
    with pytest.raises(InputError, match=r"p\.npz: the file is damaged"):
        learner.load(path)
    assert learner.laws() == []
