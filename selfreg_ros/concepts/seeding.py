"""A starting point for the multilayered sampler, which also settles how many concepts there are.

Moving one token at a time, the sampler can neither join two concepts nor move a whole document.
So documents are first cut into too many groups, which are merged while the model gains by it.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import gammaln

MAX_LOWER_GROUPS = 100  # the most concepts that are found in one layer, unless more are asked for
MAX_UPPER_GROUPS = 256
SAMPLE = 4096  # documents that are enough to place the groups' centres
ROUNDS = 5  # of k-means; merging and sampling do the rest
# Concentration of the prior on how documents fall into integrated concepts; low means thrifty.
THRIFT = 0.1


def seed_concepts(
    layers: Sequence[Sequence[sparse.csr_matrix]],
    n_upper: int | None,
    n_lower: Sequence[int | None],
    gamma: float,
    beta: float,
    rng: np.random.Generator,
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Label each document with an integrated concept, and a lower concept in each layer.

    `layers` holds the count matrices of each layer's modalities. None leaves a number open.
    """
    lowers = [
        _distinct_groups(sparse.hstack(parts, format="csr"), wanted, rng)
        for parts, wanted in zip(layers, n_lower, strict=True)
    ]
    lengths = [np.asarray(sparse.hstack(parts).sum(axis=1)).ravel() for parts in layers]
    combinations = sparse.hstack(
        [_members(lower, length > 0).T for lower, length in zip(lowers, lengths, strict=True)]
    )
    upper = _k_means(combinations.tocsr(), max(MAX_UPPER_GROUPS, n_upper or 0), rng)

    def links(layer: int) -> np.ndarray:  # (integrated, lower) tokens
        return (_members(upper) @ _members(lowers[layer], lengths[layer]).T).toarray()

    for force in False, True:  # first what the data ask for, then what the given numbers demand
        tables = [(links(layer), gamma) for layer in range(len(layers))]
        upper = _merge(tables, (np.bincount(upper)[:, None], 0.0), n_upper, force)[upper]
        for layer, parts in enumerate(layers):
            tables = [((_members(lowers[layer]) @ part).toarray(), beta) for part in parts]
            merged = _merge(tables, (links(layer).T, gamma), n_lower[layer], force)
            lowers[layer] = merged[lowers[layer]]
    return upper, lowers


def _members(labels: np.ndarray, weights: np.ndarray | None = None) -> sparse.csr_matrix:
    """(groups, documents) indicator matrix."""
    values = np.ones(len(labels)) if weights is None else weights.astype(float)
    return sparse.csr_matrix((values, (labels, np.arange(len(labels)))))


def _directions(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    """Rows of length 1, whose dot product is the cosine of the two histograms."""
    lengths = np.sqrt(np.asarray(counts.power(2).sum(axis=1)))
    return counts.multiply(1 / lengths.clip(1e-12)).tocsr()


def _sample(rows: sparse.csr_matrix, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(np.flatnonzero(rows.getnnz(axis=1)))[:SAMPLE]


def _k_means(counts: sparse.csr_matrix, most: int, rng: np.random.Generator) -> np.ndarray:
    rows, filled = _directions(counts), _sample(counts, rng)
    if not len(filled):
        return np.zeros(counts.shape[0], np.intp)
    sample = rows[filled]
    gaps, labels = np.full(len(filled), 2.0), np.zeros(len(filled), np.intp)
    for group in range(most):  # k-means++
        centre = sample[rng.choice(len(gaps), p=gaps / gaps.sum())].toarray().ravel()
        distances = (1 - sample @ centre).round(9).clip(0)
        labels[distances < gaps] = group
        gaps = np.minimum(gaps, distances)
        if not gaps.any():
            break
    for _ in range(ROUNDS):
        centres = _directions(_members(labels) @ sample).T.toarray()
        labels = (sample @ centres).argmax(axis=1)
    chunks = range(0, rows.shape[0], SAMPLE)
    labels = np.concatenate([(rows[at : at + SAMPLE] @ centres).argmax(axis=1) for at in chunks])
    return np.unique(labels, return_inverse=True)[1]


def _distinct_groups(
    counts: sparse.csr_matrix, wanted: int | None, rng: np.random.Generator
) -> np.ndarray:
    """Join k-means groups by average linkage, and keep the stage with the best silhouette."""
    labels, filled = _k_means(counts, max(MAX_LOWER_GROUPS, wanted or 0), rng), _sample(counts, rng)
    if not len(filled):
        return labels
    # Copies of one document would pass for a tight group, so each counts once.
    filled = filled[np.unique(counts[filled] @ rng.random(counts.shape[1]), return_index=True)[1]]
    rows, docs = _directions(counts[filled]), np.arange(len(filled))
    used, own = np.unique(labels[filled], return_inverse=True)
    likeness = (rows @ (_members(own) @ rows).T).toarray()  # (documents, groups), summed cosines
    sizes, between = np.bincount(own), _members(own) @ likeness
    joined = np.searchsorted(used, np.arange(labels.max() + 1)) % len(used)
    best, best_joined = -np.inf, joined
    while len(sizes) >= max(wanted or 0, 2):
        gaps = 1 - likeness / sizes
        inside = (gaps[docs, own] * sizes[own] / (sizes[own] - 1).clip(1)).clip(0)
        gaps[docs, own] = np.inf
        outside = gaps.min(axis=1)
        silhouette = (sizes[own] > 1) @ (
            (outside - inside) / np.maximum(inside, outside).clip(1e-9)
        )
        if silhouette > best + 1e-6:
            best, best_joined = silhouette, joined
        linkage = np.triu(1 + between / np.outer(sizes, sizes), 1)
        kept, gone = divmod(int(linkage.argmax()), len(sizes))
        renumber = np.arange(len(sizes)) - (np.arange(len(sizes)) > gone)
        renumber[gone] = kept
        into = _members(renumber)
        likeness, between = (into @ likeness.T).T, into @ (into @ between).T
        sizes, own, joined = into @ sizes, renumber[own], renumber[joined]
    return best_joined[labels]


def _merge(
    emitted: list[tuple[np.ndarray, float]],
    chosen: tuple[np.ndarray, float],
    wanted: int | None,
    force: bool,
) -> np.ndarray:
    """Merge groups greedily by the collapsed joint probability; returns each one's new number.

    Every table has a row for each group, and its Dirichlet prior. `emitted` counts what a group
    gives rise to; `chosen` counts how often each parent chose it. A prior of 0 on `chosen` stands
    for the Chinese restaurant process.
    """
    tables = [table.astype(float) for table, _ in (*emitted, chosen)]
    parents = tables[-1].sum(axis=0)
    opening = gammaln(chosen[1]) if chosen[1] else -np.log(THRIFT)

    def evidence(rows: list[np.ndarray]) -> np.ndarray:
        total = (gammaln(rows[-1] + chosen[1]) - opening).sum(axis=-1)
        for row, (_, prior) in zip(rows, emitted, strict=False):
            mass = prior * row.shape[-1]
            total += (gammaln(row + prior) - gammaln(prior)).sum(axis=-1)
            total -= gammaln(row.sum(axis=-1) + mass) - gammaln(mass)
        return total

    def choice_cost(n_groups: int) -> float:
        mass = chosen[1] * n_groups
        return float((gammaln(parents + mass) - gammaln(mass)).sum()) if mass else 0.0

    def rate_pairs(group: int) -> None:
        others = np.flatnonzero(alive)
        joined = evidence([table[others] + table[group] for table in tables])
        gains[group, others] = gains[others, group] = joined - alone[others] - alone[group]
        gains[group, group] = -np.inf

    labels, alone = np.arange(len(tables[0])), evidence(tables)
    alive, gains = np.ones(len(labels), bool), np.full((len(labels), len(labels)), -np.inf)
    for group in range(len(labels)):
        rate_pairs(group)
    for left in range(len(labels), wanted or 1, -1):
        kept, gone = divmod(int(gains.argmax()), len(labels))
        gain = gains[kept, gone] + choice_cost(left) - choice_cost(left - 1)
        if gain <= 0 and not (force and wanted):
            break
        for table in tables:
            table[kept] += table[gone]
        labels[labels == gone], alive[gone] = kept, False
        gains[gone] = gains[:, gone] = -np.inf
        alone[kept] = evidence([table[kept] for table in tables])
        rate_pairs(kept)
    return np.unique(labels, return_inverse=True)[1]
