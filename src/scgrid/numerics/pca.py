"""Exact principal components of sparse or dense data, without a dense copy of the whole."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, eigsh

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import dense, row_blocks, row_slices
from scgrid.numerics.statistics import moments

# Up to this many genes it is quicker to form their covariance than to multiply by the data again and again.
COVARIANCE_GENES = 2500


@dataclass(frozen=True)
class Pca:
    centre: Array
    scale: Array
    axes: Array
    """Genes x components, in the space of (values - centre) / scale."""
    variances: Array

    def project(self, matrix: Matrix) -> Array:
        weights = self.axes / self.scale[:, None]
        scores = np.empty((matrix.shape[0], weights.shape[1]))
        for rows, block in row_blocks(matrix):
            scores[rows] = block @ weights
        scores -= self.centre @ weights
        return scores


def fit_pca(matrix: Matrix, components: int, *, centre: bool = True, scale: Array | None = None) -> Pca:
    """The leading axes, fewer if the matrix is smaller. Genes are divided by `scale` first."""
    cells, genes = matrix.shape
    components = max(1, min(components, genes, cells - centre))
    means = moments(matrix).means[0] if centre else np.zeros(genes)
    scale = np.ones(genes) if scale is None else scale
    if genes <= COVARIANCE_GENES:
        scatter = scatter_matrix(matrix, means) / np.outer(scale, scale)
    else:

        def multiply(vector: Array) -> Array:
            weights = vector.ravel() / scale
            scores = matrix @ weights.astype(matrix.dtype) - means @ weights
            return (scores.astype(matrix.dtype) @ matrix - scores.sum() * means) / scale

        scatter = LinearOperator((genes, genes), matvec=multiply, dtype=np.float64)
    values, axes = top_eigenvectors(scatter, components)
    return Pca(means, scale, axes, np.maximum(values, 0) / max(cells - 1, 1))


def scatter_matrix(matrix: Matrix, centre: Array) -> Array:
    """Genes x genes sums of products about `centre`. Blocks keep the matrix's precision."""
    dtype = np.result_type(matrix.dtype, np.float32)
    rounded = centre.astype(dtype)
    scatter = np.zeros((matrix.shape[1],) * 2)
    for rows in row_slices(*matrix.shape):
        block = dense(matrix[rows]) - rounded
        scatter += block.T @ block
    return scatter


def top_eigenvectors(symmetric: Array | LinearOperator, count: int) -> tuple[Array, Array]:
    """The largest eigenvalues, descending, and their vectors as columns with a reproducible sign."""
    size = symmetric.shape[0]
    start = np.random.default_rng(0).standard_normal(size)
    if isinstance(symmetric, np.ndarray) and size < 25 * count + 200:
        values, vectors = linalg.eigh(symmetric, subset_by_index=(size - count, size - 1))
    elif not np.any(symmetric @ start):  # ARPACK cannot start on a zero matrix
        values, vectors = np.zeros(count), np.eye(size, count)
    else:
        values, vectors = eigsh(symmetric, count, which="LA", v0=start, tol=1e-9, rng=0)
    values, vectors = values[::-1], vectors[:, ::-1]
    return values, vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])
