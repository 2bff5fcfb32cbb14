"""The genes on which Seurat 3 finds anchors."""

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix
from scgrid.numerics.statistics import moments, top_indices

GENES_PER_BATCH = 2000
LOESS_SPAN = 0.3
LOESS_KNOTS = 200


def anchor_genes(matrix: Matrix, members: list[Array]) -> Array:
    """The union of each batch's most variable genes."""
    if matrix.shape[1] <= GENES_PER_BATCH:
        return np.arange(matrix.shape[1])
    return np.unique([top_indices(standardised_variances(matrix[rows]), GENES_PER_BATCH) for rows in members])


def standardised_variances(matrix: Matrix) -> Array:
    """Seurat's `vst`: each gene's variance after scaling by the trend on the mean and capping at sqrt(cells)."""
    matrix = sparse.csr_array(matrix)
    cells, genes = matrix.shape
    statistics = moments(matrix)
    means, variances = statistics.means[0], statistics.variances()[0]
    usable, factors = (variances > 0) & (means > 0), np.zeros(genes)
    if usable.any():
        factors[usable] = np.exp(-_loess(np.log(means[usable]), np.log(variances[usable])) / 2)
    scores = np.minimum((matrix.data - means[matrix.indices]) * factors[matrix.indices], np.sqrt(cells))
    zeros = cells - np.bincount(matrix.indices, minlength=genes)
    return (np.bincount(matrix.indices, scores**2, genes) + zeros * (means * factors) ** 2) / (cells - 1)


def _loess(x: Array, y: Array) -> Array:
    """Local quadratic regression with tricube weights, fitted at knots and interpolated between them."""
    steps = np.linspace(0, 1, LOESS_KNOTS // 2)
    knots = np.union1d(np.quantile(x, steps), x.min() + np.ptp(x) * steps)
    fitted = np.empty(len(knots))
    for number, knot in enumerate(knots):
        distances = np.abs(x - knot)
        radius = np.quantile(distances, LOESS_SPAN, method="higher") * (1 + 1e-6) + 1e-12
        near = distances < radius
        roots = (1 - (distances[near] / radius) ** 3) ** 1.5
        fitted[number] = np.linalg.lstsq(np.vander(x[near] - knot, 3) * roots[:, None], y[near] * roots)[0][-1]
    return np.interp(x, knots, fitted)
