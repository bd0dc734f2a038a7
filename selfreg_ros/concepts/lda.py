"""Flat LDA over one modality or several."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from selfreg_ros.concepts.corpus import Corpus, Counts, TopicModel, check_count, normalised, tally
from selfreg_ros.concepts.gibbs import sweep_flat
from selfreg_ros.concepts.simd import LANES, aligned, padded_width

MAX_SWEEPS = 10**9
TOKENS_A_CALL = 20_000_000  # Ctrl-C is heard between calls of a kernel


def batches(n_sweeps: int, n_tokens: int) -> list[int]:
    """Cut a run of sweeps into calls that each take a fraction of a second."""
    size = max(1, TOKENS_A_CALL // n_tokens)
    return [min(size, n_sweeps - done) for done in range(0, n_sweeps, size)]


def fresh_seed(rng: np.random.Generator) -> np.uint64:
    return rng.integers(2**64, dtype=np.uint64)


class FlatChain:
    """The sampler's state: a topic for each token, and the counts that follow."""

    def __init__(
        self, corpus: Corpus, n_topics: int, alpha: float, beta: float, rng: np.random.Generator
    ) -> None:
        self.priors, self.rng = (float(alpha), float(beta)), rng
        self.tokens = corpus.tokens(rng)
        self.topics = rng.integers(n_topics, size=len(self.tokens), dtype=np.int32)
        padded = padded_width(n_topics)
        self.blocks = (0,) * (padded // LANES)
        docs, words, modalities = self.tokens.T
        self.doc_counts = aligned(tally(docs, self.topics, (corpus.n_docs, padded)))
        self.word_counts = aligned(tally(words, self.topics, (corpus.matrix.shape[1], padded)))
        prior_mass = self.priors[1] * np.array(list(corpus.widths.values()))[:, None]
        self.sizes = tally(modalities, self.topics, (len(prior_mass), n_topics)) + prior_mass

    def sweep(self, n_sweeps: int = 1) -> None:
        state = self.tokens, self.topics, self.doc_counts, self.word_counts, self.sizes
        for batch in batches(n_sweeps, len(self.tokens)):
            sweep_flat(*state, *self.priors, self.blocks, fresh_seed(self.rng), batch)


@dataclass(eq=False)
class LDA(TopicModel):
    """One layer of topics shared by all modalities, fitted by collapsed Gibbs sampling.

    `alpha` and `beta` are the Dirichlet priors of a document's topics and a topic's words.
    After `fit`, `components_[modality]` is (topics, words), with rows that sum to 1.
    """

    n_topics: int = 10
    alpha: float = 0.1
    beta: float = 0.01
    n_sweeps: int = 200
    random_state: int | None = None

    def fit(self, counts: Counts, y: Any = None) -> "LDA":
        check_count("n_topics", self.n_topics)
        check_count("n_sweeps", self.n_sweeps, MAX_SWEEPS)
        self._check_priors("alpha", "beta")
        corpus, rng = Corpus(counts), np.random.default_rng(self.random_state)
        chain = FlatChain(corpus, self.n_topics, self.alpha, self.beta, rng)
        chain.sweep(self.n_sweeps)
        weights = chain.word_counts[:, : self.n_topics] + self.beta
        return self.adopt({name: weights[columns].T for name, columns in corpus.columns.items()})

    def adopt(self, components: Mapping[str, np.ndarray]) -> "LDA":
        """Use (topics, words) weights that were fitted elsewhere, one matrix for each modality."""
        self.components_ = {
            name: normalised(np.asarray(c, float)) for name, c in components.items()
        }
        emissions = np.hstack(list(self.components_.values())).T
        widths = {name: c.shape[1] for name, c in self.components_.items()}
        self._keep(widths, self.alpha, np.ascontiguousarray(emissions), None)
        return self
