"""Multilayered multimodal LDA (section 2.2)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from selfreg_ros.concepts.corpus import (
    Corpus,
    Counts,
    TopicModel,
    check_count,
    normalised,
    slices,
    tally,
)
from selfreg_ros.concepts.gibbs import sweep_layers
from selfreg_ros.concepts.lda import MAX_SWEEPS, batches, fresh_seed
from selfreg_ros.concepts.seeding import seed_concepts
from selfreg_ros.errors import InputError

AVERAGED_SAMPLES = 10  # from the second half of the run; one sample of a small corpus is noisy


class LayeredChain:
    """The sampler's state: two concepts for each token, and the counts that follow.

    `layer_of` gives each modality's layer, and `n_lower` each layer's number of concepts. Every
    token starts at its document's `upper` concept, and at `lowers[layer, document]`.
    """

    def __init__(
        self,
        corpus: Corpus,
        layer_of: np.ndarray,
        n_upper: int,
        n_lower: np.ndarray,
        start: tuple[np.ndarray, np.ndarray],
        priors: tuple[float, float, float],
        rng: np.random.Generator,
    ) -> None:
        self.priors, self.rng = priors, rng
        self.tokens = corpus.tokens(rng)
        docs, words, modalities = self.tokens.T
        layers, ends, (_, gamma, beta) = layer_of[modalities], np.cumsum(n_lower), priors
        self.spans = np.column_stack([layer_of, (ends - n_lower)[layer_of], ends[layer_of]])
        self.uppers = start[0][docs].astype(np.int32)
        self.lowers = (start[1][layers, docs] + (ends - n_lower)[layers]).astype(np.int32)
        self.doc_counts = tally(docs, self.uppers, (corpus.n_docs, n_upper))
        self.links = tally(self.lowers, self.uppers, (ends[-1], n_upper))
        self.word_counts = tally(words, self.lowers, (corpus.matrix.shape[1], ends[-1]))
        widths = np.array(list(corpus.widths.values()))
        self.link_sizes = (
            tally(layers, self.uppers, (len(ends), n_upper)) + gamma * n_lower[:, None]
        )
        self.sizes = (
            tally(modalities, self.lowers, (len(widths), ends[-1])) + beta * widths[:, None]
        )

    def sweep(self, n_sweeps: int = 1) -> None:
        state = self.tokens, self.uppers, self.lowers, self.spans
        counts = self.doc_counts, self.links, self.link_sizes, self.word_counts, self.sizes
        for batch in batches(n_sweeps, len(self.tokens) * len(self.links)):
            sweep_layers(*state, *counts, self.priors, fresh_seed(self.rng), batch)


@dataclass(eq=False)
class MultilayerLDA(TopicModel):
    """Lower concepts in each layer, and integrated concepts above them, learned jointly.

    `layers` maps a layer's name to its modalities; by default each modality is a layer.
    `n_lower` maps a layer's name to its number of concepts, and `n_concepts` is the number of
    integrated ones. Any number left out is found from the data. The Dirichlet priors are `alpha`
    (a document's integrated concepts), `gamma` (their lower concepts) and `beta` (their words).

    After `fit`, `links_[layer]` is (integrated, lower) and `components_[modality]` is
    (lower, words), both with rows that sum to 1. `weights_` is each integrated concept's share of
    the documents.
    """

    layers: Mapping[str, Sequence[str]] | None = None
    n_concepts: int | None = None
    n_lower: Mapping[str, int] | None = None
    alpha: float = 0.05
    gamma: float = 0.1
    beta: float = 0.05
    n_sweeps: int = 100
    random_state: int | None = None

    def fit(self, counts: Counts, y: Any = None) -> "MultilayerLDA":
        corpus, rng = Corpus(counts), np.random.default_rng(self.random_state)
        layers = self._checked_layers(corpus)
        chain, n_lower = self._start(corpus, layers, rng)
        gap = self.n_sweeps // (2 * AVERAGED_SAMPLES)
        chain.sweep(self.n_sweeps - gap * AVERAGED_SAMPLES)
        links, words = np.zeros(chain.links.shape), np.zeros(chain.word_counts.shape)
        for _ in range(AVERAGED_SAMPLES):
            chain.sweep(gap)
            links += chain.links / AVERAGED_SAMPLES
            words += chain.word_counts / AVERAGED_SAMPLES
        concepts = slices(n_lower)
        self.weights_ = normalised(normalised(chain.doc_counts + 1e-9).sum(axis=0))
        self.links_ = {name: normalised(links[concepts[name]].T + self.gamma) for name in layers}
        self.components_ = {}
        emissions = np.zeros_like(words)
        for layer, modalities in layers.items():
            for name in modalities:
                block = corpus.columns[name], concepts[layer]
                self.components_[name] = normalised(words[block].T + self.beta)
                emissions[block] = self.components_[name].T
        stacked = np.ascontiguousarray(np.hstack(list(self.links_.values())).T)
        self._keep(corpus.widths, self.alpha, emissions, stacked)
        return self

    def transform_lower(self, counts: Counts) -> dict[str, np.ndarray]:
        """For each layer, (documents, lower): recognised where it is seen, else predicted."""
        upper, lower = self._expected(self._corpus(counts))
        concepts = slices({name: links.shape[1] for name, links in self.links_.items()})
        mixes = {}
        for name, links in self.links_.items():
            seen = lower[:, concepts[name]]
            predicted = (upper + self._alpha) @ links
            mixes[name] = normalised(np.where(seen.any(axis=1, keepdims=True), seen, predicted))
        return mixes

    def _checked_layers(self, corpus: Corpus) -> dict[str, list[str]]:
        check_count("n_sweeps", self.n_sweeps, MAX_SWEEPS)
        self._check_priors("alpha", "gamma", "beta")
        if self.n_concepts is not None:
            check_count("n_concepts", self.n_concepts)
        given = self.layers or {name: [name] for name in corpus.widths}
        layers = {key: [one] if isinstance(one, str) else list(one) for key, one in given.items()}
        placed = [name for modalities in layers.values() for name in modalities]
        if sorted(placed) != sorted(corpus.widths) or not all(layers.values()):
            raise InputError(f"layers must hold each of {list(corpus.widths)} once, got {layers}")
        if not isinstance(self.n_lower or {}, Mapping):
            raise InputError(f"n_lower must map layers to numbers, got {self.n_lower!r}")
        for name, count in (self.n_lower or {}).items():
            if name not in layers:
                raise InputError(f"n_lower: unknown layer {name!r}; the layers are {list(layers)}")
            check_count(f"n_lower[{name!r}]", count)
        corpus.check_size()
        return layers

    def _start(
        self, corpus: Corpus, layers: dict[str, list[str]], rng: np.random.Generator
    ) -> tuple[LayeredChain, dict[str, int]]:
        parts = [[corpus.matrix[:, corpus.columns[m]] for m in names] for names in layers.values()]
        wanted = [(self.n_lower or {}).get(name) for name in layers]
        upper, lowers = seed_concepts(parts, self.n_concepts, wanted, self.gamma, self.beta, rng)
        n_lower = [
            count or int(found.max()) + 1 for count, found in zip(wanted, lowers, strict=True)
        ]
        layer_of = {name: at for at, names in enumerate(layers.values()) for name in names}
        chain = LayeredChain(
            corpus,
            np.array([layer_of[name] for name in corpus.widths]),
            self.n_concepts or int(upper.max()) + 1,
            np.array(n_lower),
            (upper, np.array(lowers)),
            (float(self.alpha), float(self.gamma), float(self.beta)),
            rng,
        )
        return chain, dict(zip(layers, n_lower, strict=True))
