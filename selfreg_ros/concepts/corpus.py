"""Count matrices, checked and laid side by side, and what the two topic models share."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from selfreg_ros.concepts.gibbs import infer
from selfreg_ros.errors import InputError

Counts = Any  # one (documents, words) matrix, dense or sparse, or a mapping from modality to one
Model = TypeVar("Model", bound="TopicModel")

ONLY_MODALITY = "counts"  # the name that a bare matrix goes by
MAX_TOKENS = 100_000_000  # fitting takes up to 60 bytes a token
MAX_CONCEPTS = 1024  # in one layer
# Neighbouring tokens come from this many different documents, so that their draws are independent.
INTERLEAVE = 512


class Corpus:
    """Documents as one CSR matrix, with the columns of each modality in `columns`.

    Given the `widths` of a fitted model, modalities may be missing, and count as empty.
    """

    def __init__(self, counts: Counts, widths: Mapping[str, int] | None = None) -> None:
        given = counts if isinstance(counts, Mapping) else {ONLY_MODALITY: counts}
        parts = {name: _checked(name, matrix) for name, matrix in given.items()}
        heights = {part.shape[0] for part in parts.values()}
        if len(heights) != 1:
            raise InputError(f"modalities need the same number of rows, got {sorted(heights)}")
        self.n_docs = heights.pop()
        self.widths = dict(widths or {name: part.shape[1] for name, part in parts.items()})
        for name, part in parts.items():
            if name not in self.widths:
                raise InputError(f"unknown modality {name!r}; the model has {list(self.widths)}")
            if part.shape[1] != self.widths[name]:
                raise InputError(f"{name}: {part.shape[1]} columns, expected {self.widths[name]}")
        self.columns = slices(self.widths)
        blocks = [
            parts[name] if name in parts else sparse.csr_matrix((self.n_docs, width))
            for name, width in self.widths.items()
        ]
        self.matrix = sparse.hstack(blocks, format="csr")
        self.matrix.sum_duplicates()
        self.matrix.eliminate_zeros()

    def check_size(self) -> None:
        total = self.matrix.data.sum()
        if not 0 < total <= MAX_TOKENS:
            raise InputError(f"fitting needs 1 to {MAX_TOKENS:,} counts in all, got {total:,.0f}")

    def tokens(self, rng: np.random.Generator) -> np.ndarray:
        """(n, 3) int32 rows of document, word and modality, in the order of sampling."""
        self.check_size()
        modality = np.repeat(np.arange(len(self.widths)), list(self.widths.values()))
        groups = []
        for first in range(0, self.n_docs, INTERLEAVE):
            part = self.matrix[first : first + INTERLEAVE].tocoo()
            entry = rng.permutation(np.repeat(np.arange(part.nnz), part.data.astype(np.intp)))
            rows = np.column_stack([part.row + first, part.col, modality[part.col]])
            groups.append(rows.astype(np.int32).take(entry, axis=0))
        return np.concatenate(groups)


def _checked(name: str, matrix: Any) -> sparse.csr_matrix:
    try:
        table = matrix if sparse.issparse(matrix) else np.asarray(matrix, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name}: expected a matrix of counts") from None
    if table.ndim != 2 or 0 in table.shape:
        raise InputError(f"{name}: expected shape (documents, words), got {table.shape}")
    table = sparse.csr_matrix(table, dtype=float)
    if not np.all(np.isfinite(table.data) & (table.data >= 0) & (table.data == table.data.round())):
        raise InputError(f"{name}: counts must be whole numbers, 0 or more")
    return table


def slices(sizes: Mapping[str, int]) -> dict[str, slice]:
    """Where each named part lies when all are laid end to end."""
    ends = np.cumsum(list(sizes.values())).tolist()
    return {name: slice(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)}


def tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """How often each (row, column) pair occurs."""
    flat = np.bincount(rows.astype(np.intp) * shape[1] + columns, minlength=shape[0] * shape[1])
    return flat.reshape(shape).astype(np.int32)


def normalised(weights: np.ndarray, axis: int = -1) -> np.ndarray:
    return weights / weights.sum(axis=axis, keepdims=True)


def check_count(name: str, value: Any, most: int = MAX_CONCEPTS) -> None:
    if not isinstance(value, int | np.integer) or not 1 <= value <= most:
        raise InputError(f"{name} must be a whole number from 1 to {most:,}, got {value!r}")


@dataclass(eq=False)
class TopicModel:
    """scikit-learn's conventions, and all that follows from a document's mix of topics."""

    def fit(self: Model, counts: Counts, y: Any = None) -> Model:
        raise NotImplementedError

    def transform(self, counts: Counts) -> np.ndarray:
        """(documents, topics): each document's mix, from whichever modalities are given."""
        return normalised(self._expected(self._corpus(counts))[0] + self._alpha)

    def fit_transform(self, counts: Counts, y: Any = None) -> np.ndarray:
        return self.fit(counts).transform(counts)

    def predict(self, counts: Counts, modality: str = ONLY_MODALITY) -> np.ndarray:
        """(documents, words): the distribution of a modality, seen or not, given the others."""
        mix = self.transform(counts)
        if modality not in self.widths_:
            raise InputError(f"unknown modality {modality!r}; the model has {list(self.widths_)}")
        return mix @ self._likelihoods[slices(self.widths_)[modality]].T

    def score(self, counts: Counts, y: Any = None) -> float:
        """Log-likelihood a token of one half of each document, given the other half."""
        corpus = self._corpus(counts)
        held = corpus.matrix.tocoo(copy=True)
        held.data = np.random.default_rng(0).binomial(held.data.astype(int), 0.5).astype(float)
        corpus.matrix = corpus.matrix - held.tocsr()
        mix = normalised(self._expected(corpus)[0] + self._alpha)
        chances = np.einsum("ij,ij->i", mix[held.row], self._likelihoods[held.col])
        return float(held.data @ np.log(chances) / max(held.data.sum(), 1))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self: Model, **params: Any) -> Model:
        if unknown := params.keys() - self.get_params().keys():
            raise InputError(f"unknown parameters {sorted(unknown)}")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags  # only scikit-learn calls this

        return Tags(None, TargetTags(required=False), TransformerTags())

    def _check_priors(self, *names: str) -> None:
        for name in names:
            value = getattr(self, name)
            if not isinstance(value, int | float | np.number) or not 1e-6 <= value <= 1e6:
                raise InputError(f"{name} must be between 1e-6 and 1e6, got {value!r}")

    def _keep(
        self, widths: dict[str, int], alpha: float, emissions: np.ndarray, links: np.ndarray | None
    ) -> None:
        """emissions (words, lower) and links (lower, topics), or (words, topics) and None."""
        self.widths_, self._alpha = widths, float(alpha)
        self._likelihoods = emissions if links is None else emissions @ links
        self._emissions = emissions
        self._links = np.empty((0, emissions.shape[1])) if links is None else links

    def _corpus(self, counts: Counts) -> Corpus:
        if not hasattr(self, "widths_"):
            raise InputError("the model is not fitted yet: call fit first")
        return Corpus(counts, self.widths_)

    def _expected(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
        rows = corpus.matrix
        model = self._likelihoods, self._alpha, self._emissions, self._links
        return infer(rows.indptr, rows.indices, rows.data, *model)
