"""Seurat 3's anchors between two batches: canonical correlation, mutual neighbours, a filter and a score."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse.linalg import aslinearoperator

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import dense, row_slices
from scgrid.numerics.neighbours import nearest, neighbour_graph
from scgrid.numerics.pca import top_eigenvectors
from scgrid.numerics.ranks import unit_rows
from scgrid.numerics.scaling import capped_z_scores
from scgrid.numerics.statistics import moments

SCORE_NEIGHBOURS = 30
FILTER_GENES = 200
FILTER_GENES_PER_END = 50
ANCHOR = np.dtype([("first", np.int32), ("second", np.int32), ("score", np.float32)])
"""Two rows of the whole data set, and a score from 0 to 1."""


@dataclass(frozen=True)
class ScaledBatch:
    """A batch's anchor genes, scaled once for all its pairs."""

    name: str
    rows: Array
    values: Matrix
    shifted_z_scores: Matrix
    origin: Array
    varying: Array

    @classmethod
    def of(cls, name: str, rows: Array, values: Matrix) -> Self:
        return cls(name, rows, values, *capped_z_scores(values), moments(values).variances()[0] > 0)

    def z_scores(self, genes: Array) -> Array:
        return dense(self.shifted_z_scores[:, genes]) - self.origin[genes]


def find_anchors(first: ScaledBatch, second: ScaledBatch, *, dimensions: int, k_anchor: int, k_filter: int) -> Array:
    """An array of `ANCHOR` records."""
    genes = np.flatnonzero(first.varying & second.varying)
    if len(genes) <= dimensions:
        raise Skip(
            f"{len(genes)} genes vary in both {first.name!r} and {second.name!r}, too few for {dimensions} dimensions"
        )
    scaled = first.z_scores(genes), second.z_scores(genes)
    vectors = _canonical_vectors(unit_rows(scaled[0], centre=True), unit_rows(scaled[1], centre=True), dimensions)
    genes = genes[_filter_genes(scaled[0].T @ vectors[0] + scaled[1].T @ vectors[1])]
    one, two = (unit_rows(side.astype(np.float64)) for side in vectors)
    k = max(k_anchor, SCORE_NEIGHBOURS)
    forward, backward = nearest(two, k, one).indices, nearest(one, k, two).indices
    chosen = neighbour_graph(forward[:, :k_anchor], len(two))
    left, right = chosen.multiply(neighbour_graph(backward[:, :k_anchor], len(one)).T).nonzero()
    expression = (unit_rows(dense(batch.values[:, genes])) for batch in (first, second))
    kept = _closer_cells(*expression, left=left, right=right) < k_filter
    left, right = left[kept], right[kept]
    shared = _shared(nearest(one, SCORE_NEIGHBOURS, one).indices[left], backward[right, :SCORE_NEIGHBOURS])
    shared += _shared(forward[left, :SCORE_NEIGHBOURS], nearest(two, SCORE_NEIGHBOURS, two).indices[right])
    return np.rec.fromarrays([first.rows[left], second.rows[right], _scores(shared)], dtype=ANCHOR)


def _canonical_vectors(first: Array, second: Array, dimensions: int) -> tuple[Array, Array]:
    """The leading singular vectors of `first @ second.T`, which is formed only if smaller than its factors."""
    if len(first) * len(second) <= first.size + second.size:
        product = aslinearoperator(first @ second.T)
    else:
        product = aslinearoperator(first) @ aslinearoperator(second.T)
    right = top_eigenvectors(product.T @ product, dimensions)[1].astype(np.float32)
    return unit_rows((product @ right).T).T, right


def _filter_genes(loadings: Array) -> Array:
    """The genes at either end of any dimension, going as deep as keeps them below `FILTER_GENES`."""
    ranks = loadings.argsort(axis=0).argsort(axis=0)
    depths = np.minimum(ranks, len(ranks) - 1 - ranks).min(axis=1)
    depth = np.searchsorted(np.cumsum(np.bincount(depths)), FILTER_GENES)
    return np.flatnonzero(depths < np.clip(depth, 1, FILTER_GENES_PER_END))


def _closer_cells(first: Array, second: Array, *, left: Array, right: Array) -> Array:
    """For each anchor, how many cells of the second batch are closer to its first cell than its second cell is."""
    counts, half_norms = np.empty(len(left), np.int64), (second**2).sum(axis=1) / 2
    for part in row_slices(len(left), len(second)):
        closeness = first[left[part]] @ second.T - half_norms
        counts[part] = (closeness > np.take_along_axis(closeness, right[part, None], axis=1)).sum(axis=1)
    return counts


def _shared(first: Array, second: Array) -> Array:
    """How many cells each row of one list has in common with that row of the other."""
    return (np.diff(np.sort(np.hstack([first, second]), axis=1), axis=1) == 0).sum(axis=1)


def _scores(shared: Array) -> Array:
    low, high = np.quantile(shared, [0.01, 0.9]) if len(shared) else (0, 0)
    return np.clip((shared - low) / (high - low), 0, 1) if high > low else np.ones(len(shared))
