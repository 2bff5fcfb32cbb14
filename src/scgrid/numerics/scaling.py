"""Scaled genes and unit-length cells that stay sparse if the values are."""

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import row_slices
from scgrid.numerics.pca import fit_pca
from scgrid.numerics.statistics import moments, row_sums, scale_rows

CAP = 10.0
"""The largest z-score that Seurat and Harmony keep."""


def capped_z_scores(matrix: Matrix, floor: float = -np.inf) -> tuple[Matrix, Array]:
    """Float32 `(values, origin)`, whose difference is each gene's z-scores kept within `floor` and `CAP`.

    The origin of dense values is 0. A constant gene scores 0.
    """
    statistics = moments(matrix)
    spreads = np.sqrt(statistics.variances()[0])
    means = statistics.means[0].astype(np.float32)
    factors = np.divide(1, spreads, np.zeros(len(means)), where=spreads > 0).astype(np.float32)
    if not sparse.issparse(matrix):
        values = np.subtract(matrix, means, dtype=np.float32)
        values *= factors
        return values.clip(floor, CAP, out=values), np.zeros_like(means)
    origin = -np.clip(-means * factors, floor, CAP)
    stored = np.empty(matrix.nnz, np.float32)
    for part in row_slices(matrix.nnz, 1):
        genes = matrix.indices[part]
        stored[part] = np.clip((matrix.data[part] - means[genes]) * factors[genes], floor, CAP) + origin[genes]
    return sparse.csr_array((stored, matrix.indices, matrix.indptr), shape=matrix.shape), origin


def scaled_pcs(matrix: Matrix, components: int, floor: float = -np.inf) -> Array:
    """PC scores of the capped z-scores, which are not centred again: Seurat's `ScaleData` and `RunPCA`."""
    values, origin = capped_z_scores(matrix, floor)
    return fit_pca(values, components, centre=origin).project(values)


def unit_cells(matrix: Matrix) -> Matrix:
    """A copy, sparse or dense, with each row at unit length. Empty rows stay empty."""
    scaled = matrix.copy()
    scale_rows(scaled, 1 / np.maximum(np.sqrt(row_sums(matrix, power=2)), 1e-8))
    return scaled
