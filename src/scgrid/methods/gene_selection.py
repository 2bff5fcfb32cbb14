"""Rankings of genes. They are fitted on training cells only."""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from scgrid.core.types import Array, Cells, Matrix
from scgrid.methods.normalisation import LN2
from scgrid.numerics.blocks import row_blocks
from scgrid.numerics.statistics import Moments, moments, top_indices

GeneRanking: TypeAlias = Literal["dropout", "variance", "dispersion", "batch_dispersion"]
DISPERSION_BINS = 20


def select_genes(cells: Cells, count: int, ranking: GeneRanking, *, logged: bool, log2: bool = False) -> Array:
    """Columns of the `count` best genes, in the data's order. `logged` values are natural logs unless `log2`."""
    if count >= len(cells.genes):
        return np.arange(len(cells.genes))
    if ranking in ("dropout", "variance"):
        statistics = _moments_of(cells.matrix, None if logged else np.log1p)
        scores = dropout_residuals(statistics) if ranking == "dropout" else statistics.variances()[0]
        return np.sort(top_indices(scores, count))
    codes = cells.coded_batches()[1] if ranking == "batch_dispersion" else None
    undo = (lambda logs: np.expm1(logs * LN2)) if log2 else np.expm1
    statistics = _moments_of(cells.matrix, undo if logged else None, codes)
    return np.sort(_most_dispersed(statistics, count))


def dropout_residuals(logs: Moments) -> Array:
    """How far each gene's log2 percentage of zeros lies above the line on its mean; -inf if undefined."""
    zeros = 100 * (1 - logs.detected[0] / logs.sizes[0])
    usable = (zeros > 0) & (zeros < 100)
    design = np.column_stack([np.ones(usable.sum()), logs.means[0, usable]])
    response = np.log2(zeros[usable])
    residuals = np.full(len(zeros), -np.inf)
    residuals[usable] = response - design @ np.linalg.lstsq(design, response)[0]
    return residuals


def _most_dispersed(unlogged: Moments, count: int) -> Array:
    """Seurat's dispersion ranking: by the batches in which a gene is among the best, then by its mean score."""
    scores = np.array([_dispersion(*batch) for batch in zip(unlogged.means, unlogged.variances(), strict=True)])
    votes = np.zeros(scores.shape[1])
    for batch in scores:
        best = top_indices(batch, count)
        votes[best] += np.isfinite(batch[best])
    mean_score = np.where(np.isfinite(scores), scores, 0).mean(axis=0)
    return np.lexsort((-mean_score, -votes))[:count]


def _dispersion(means: Array, variances: Array) -> Array:
    """Log variance-to-mean ratios, z-scored among genes of similar mean; -inf for a constant gene."""
    scores = np.full(len(means), -np.inf)
    usable = (means > 0) & (variances > 0)
    if not usable.any():
        return scores
    ratios, levels = np.log(variances[usable] / means[usable]), np.log1p(means)
    expressed = levels[means > 0]
    edges = np.linspace(expressed.min(), expressed.max(), DISPERSION_BINS + 1)[1:-1]
    bins = np.searchsorted(edges, levels[usable])
    binned = moments(ratios[:, None], bins)
    spread = np.sqrt(binned.variances()[bins, 0])
    # A gene alone in its bin scores 1, as in Seurat and scanpy.
    scores[usable] = np.divide(ratios - binned.means[bins, 0], spread, np.ones(len(bins)), where=spread > 0)
    return scores


def _moments_of(matrix: Matrix, function: Callable[..., Array] | None, codes: Array | None = None) -> Moments:
    """Moments of a function of the values, which must keep zeros, without a copy of the whole matrix."""
    if function is None:
        return moments(matrix, codes)
    codes = np.zeros(matrix.shape[0], int) if codes is None else codes
    groups = codes.max() + 1
    totals = np.zeros((3, groups, matrix.shape[1]))
    for rows, block in row_blocks(matrix):
        part = moments(function(block), codes[rows], groups)
        totals += (part.sums, part.squares, part.detected)
    return Moments(np.bincount(codes)[:, None], *totals)
