import pickle

import numpy as np
import pytest
from scipy import sparse

from selfreg_ros.concepts.lda import LDA
from selfreg_ros.concepts.mmlda import MultilayerLDA
from selfreg_ros.errors import InputError

SCENES = np.array([(0, 0), (0, 1), (1, 1), (2, 0), (2, 2)])  # (thing, deed) that go together


def noisy_blocks(classes, n_classes, width, length, rng):
    chances = 0.9 * np.repeat(np.eye(n_classes), width, axis=1) / width + 0.1 / n_classes / width
    return rng.multinomial(length, chances[classes])


def scenes(n, seed):
    rng = np.random.default_rng(seed)
    scene = rng.integers(len(SCENES), size=n)
    things, deeds = SCENES[scene].T
    counts = {
        "sight": noisy_blocks(things, 3, 8, 30, rng),
        "touch": noisy_blocks(things, 3, 2, 10, rng),
        "motion": noisy_blocks(deeds, 3, 5, 30, rng),
    }
    return counts, scene


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


@pytest.mark.parametrize("given", [{}, {"n_concepts": 5, "n_lower": {"thing": 3, "deed": 3}}])
def test_layers_recover_the_classes_of_new_documents_and_predict_what_is_missing(given):
    layers = {"thing": ["sight", "touch"], "deed": ["motion"]}
    model = MultilayerLDA(layers, random_state=0, **given).fit(scenes(200, 0)[0])
    counts, scene = scenes(100, 1)
    lower = model.transform_lower(counts)
    assert model.links_["thing"].shape == (5, 3)
    assert same_partition(model.transform(counts).argmax(axis=1), scene)
    assert same_partition(lower["thing"].argmax(axis=1), SCENES[scene, 0])
    assert same_partition(lower["deed"].argmax(axis=1), SCENES[scene, 1])
    touch = model.predict({"sight": counts["sight"]}, "touch")
    assert np.array_equal(touch.argmax(axis=1) // 2, SCENES[scene, 0])
    across_layers = model.predict({"motion": counts["motion"][scene == 4]}, "sight")
    assert np.all(across_layers[:, 16:].sum(axis=1) > 0.8)


def test_one_token_is_inferred_by_bayes_rule():
    model = MultilayerLDA(random_state=0).fit(scenes(100, 0)[0])
    joint = model.links_["touch"].sum(axis=0)[:, None] * model.components_["touch"]
    inferred = model.transform_lower({"touch": np.eye(6)})["touch"]
    assert inferred == pytest.approx((joint / joint.sum(axis=0)).T)


def test_flat_lda_recovers_mixed_topics_and_scores_them_above_one_topic():
    rng = np.random.default_rng(0)
    topics = np.repeat(np.eye(4), 5, axis=1) / 5
    counts = rng.multinomial(60, rng.dirichlet([0.2] * 4, size=300) @ topics)
    model = LDA(4, random_state=0).fit(sparse.csr_matrix(counts[:250]))
    errors = np.abs(model.components_["counts"][:, None] - topics).sum(axis=2).min(axis=0)
    assert errors.max() < 0.15
    assert model.score(counts[250:]) > LDA(1).fit(counts[:250]).score(counts[250:]) + 0.5


@pytest.mark.parametrize("kind", [LDA, MultilayerLDA])
def test_scikit_learn_conventions_and_empty_documents(kind):
    counts = np.vstack([scenes(30, 0)[0]["sight"], np.zeros(24)])
    model = kind().set_params(random_state=3, n_sweeps=5)
    mixes = model.fit_transform(counts)
    assert mixes.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(mixes, kind(**model.get_params()).fit_transform(counts.tolist()))
    assert np.array_equal(mixes, pickle.loads(pickle.dumps(model)).transform(counts))


@pytest.mark.parametrize("kind", [LDA, MultilayerLDA])
@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        ([[1, -1]], "whole numbers"),
        ([[0.5, 1]], "whole numbers"),
        ([[np.nan, 1]], "whole numbers"),
        ([1, 2], "shape"),
        ([["a"]], "matrix of counts"),
        ([[0, 0]], "fitting needs"),
        ([[10**12]], "fitting needs"),
        ({"a": [[1]], "b": [[1], [1]]}, "same number of rows"),
    ],
)
def test_bad_counts_are_refused(kind, counts, cause):
    with pytest.raises(InputError, match=cause):
        kind().fit(counts)


def test_bad_settings_and_mismatched_data_are_refused():
    counts = {"a": [[1, 2]], "b": [[3]]}
    fitted = MultilayerLDA().fit(counts)
    for attempt, cause in [
        (lambda: LDA(0).fit(counts), "n_topics"),
        (lambda: LDA(alpha=0).fit(counts), "alpha"),
        (lambda: LDA().transform(counts), "not fitted"),
        (lambda: MultilayerLDA({"x": ["a"]}).fit(counts), "each of"),
        (lambda: MultilayerLDA(n_lower={"x": 2}).fit(counts), "unknown layer"),
        (lambda: fitted.transform({"a": [[1]]}), "columns"),
        (lambda: fitted.predict(counts, "c"), "unknown modality"),
    ]:
        with pytest.raises(InputError, match=cause):
            attempt()
