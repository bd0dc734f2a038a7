"""The Gibbs sampler's speed against the lda and tomotopy packages, at equal held-out likelihood."""

from __future__ import annotations

import logging
import time
from importlib.util import find_spec
from typing import Any

import numpy as np
from scipy import sparse

from selfreg_ros.concepts import LDA
from selfreg_ros.concepts.corpus import ONLY_MODALITY
from selfreg_ros.experiments import Bench, Result

TRIALS = 3
TOPICS, ALPHA, BETA, SWEEPS = 20, 0.1, 0.01, 200
HELD_OUT = 10  # every tenth document


def synthetic(seed: int) -> np.ndarray:
    """2,000 documents of 200 tokens, drawn from the model, over 5,000 words."""
    rng = np.random.default_rng(seed)
    topics = rng.dirichlet(np.full(5000, 0.05), TOPICS)
    return rng.multinomial(200, rng.dirichlet(np.full(TOPICS, 0.3), 2000) @ topics)


def reuters(seed: int) -> np.ndarray:
    """The 395 news articles that come with the lda package."""
    from lda.datasets import load_reuters

    return load_reuters()


def fit_ours(counts: np.ndarray, seed: int) -> tuple[np.ndarray, float]:
    """Each `fit_` returns the (topics, words) weights, and its CPU seconds."""
    LDA(TOPICS, n_sweeps=1).fit(counts[:1])  # compiles
    rows, started = sparse.csr_matrix(counts), time.process_time()
    model = LDA(TOPICS, ALPHA, BETA, SWEEPS, seed).fit(rows)
    return model.components_[ONLY_MODALITY], time.process_time() - started


def fit_lda(counts: np.ndarray, seed: int) -> tuple[np.ndarray, float]:
    import lda

    logging.getLogger("lda").setLevel(logging.ERROR)
    seconds = []
    for sweeps in 1, SWEEPS + 1:  # its set-up, which is slow, is not held against it
        started = time.process_time()
        model = lda.LDA(TOPICS, sweeps, ALPHA, BETA, seed, refresh=SWEEPS + 1).fit(counts)
        seconds.append(time.process_time() - started)
    return model.topic_word_, seconds[1] - seconds[0]


def fit_tomotopy(counts: np.ndarray, seed: int) -> tuple[np.ndarray, float]:
    import tomotopy

    model = tomotopy.LDAModel(k=TOPICS, alpha=ALPHA, eta=BETA, seed=seed)
    model.optim_interval = 0  # the same fixed priors as the others
    for row in counts:
        model.add_doc(np.repeat(np.arange(len(row)), row).astype(str).tolist())
    model.train(0, workers=1)
    started = time.process_time()
    model.train(SWEEPS, workers=1)
    seconds = time.process_time() - started
    weights = np.zeros((TOPICS, counts.shape[1]))
    for topic in range(TOPICS):
        weights[topic, list(map(int, model.used_vocabs))] = model.get_topic_word_dist(topic)
    return weights, seconds


SAMPLERS = {"selfreg_ros": fit_ours, "lda": fit_lda, "tomotopy": fit_tomotopy}
CORPORA = {"Reuters": reuters, "synthetic": synthetic}


def trial(case: tuple[str, str], seed: int) -> tuple[float, float]:
    """Millions of tokens a second, and the held-out log-likelihood a token by one scorer."""
    counts = CORPORA[case[0]](seed)
    held = np.arange(len(counts)) % HELD_OUT == 0
    counts = counts[:, counts[~held].any(axis=0)]
    weights, seconds = SAMPLERS[case[1]](counts[~held], seed)
    score = LDA(TOPICS, ALPHA).adopt({ONLY_MODALITY: weights}).score(counts[held])
    return counts[~held].sum() * SWEEPS / seconds / 1e6, score


def compare(bench: Bench, corpora: list[str]) -> list[dict[str, Any]]:
    cases = [(corpus, name) for corpus in corpora for name in SAMPLERS if find_spec(name)]
    rows = []
    for (corpus, name), runs in zip(cases, bench.map(trial, cases), strict=True):
        speed, score = np.median(runs, axis=0)
        measures = {"Million tokens a second": speed, "Held-out log-likelihood": f"{score:.3f}"}
        rows.append({"Corpus": corpus, "Sampler": name} | measures)
    return rows


def available_corpora() -> list[str]:
    return list(CORPORA) if find_spec("lda") else ["synthetic"]


def missing_peers() -> list[str]:
    return [
        f"To compare with {name}: pip install {name}" for name in SAMPLERS if not find_spec(name)
    ]


def benchmark(bench: Bench) -> Result:
    return Result(compare(bench, available_corpora()), notes=missing_peers())
