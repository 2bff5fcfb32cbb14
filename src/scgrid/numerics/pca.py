"""Exact principal components of sparse or dense data, without a dense copy of the whole."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from scgrid.core.types import Array, Cost, Matrix, Shape
from scgrid.numerics.blocks import dense, row_blocks, row_slices
from scgrid.numerics.jit import kernel
from scgrid.numerics.statistics import moments, scale_rows

# Up to this many genes it is quicker to form their covariance than to multiply by the data again and again.
COVARIANCE_GENES = 2500
# Below this share of non-zero values, multiplying the stored pairs beats BLAS on dense blocks.
SPARSE_SHARE = 0.08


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


def fit_pca(
    matrix: Matrix,
    components: int,
    *,
    centre: bool | Array = True,
    scale: Array | None = None,
    weights: Array | None = None,
) -> Pca:
    """The leading axes, fewer if the matrix is smaller.

    `centre` says whether to subtract the genes' means, or gives another origin. Genes are divided by `scale`,
    and each cell's contribution is multiplied by its entry in `weights`.
    """
    cells, genes = matrix.shape
    components = max(1, min(components, genes, cells - (centre is not False)))
    origin = moments(matrix).means[0] if centre is True else np.zeros(genes) + centre
    scale = np.ones(genes) if scale is None else scale
    if genes <= COVARIANCE_GENES:
        scatter = scatter_matrix(matrix, origin, weights) / np.outer(scale, scale)
    else:

        def multiply(vector: Array) -> Array:
            loadings = vector.ravel() / scale
            scores = matrix @ loadings.astype(matrix.dtype) - origin @ loadings
            if weights is not None:
                scores *= weights
            return (scores.astype(matrix.dtype) @ matrix - scores.sum() * origin) / scale

        scatter = LinearOperator((genes, genes), matvec=multiply, dtype=np.float64)
    values, axes = top_eigenvectors(scatter, components)
    return Pca(origin, scale, axes, np.maximum(values, 0) / max(cells - 1, 1))


def pca_cost(shape: Shape) -> Cost:
    """A forecast for fitting and projecting a rescaled copy of the values."""
    if shape.genes > COVARIANCE_GENES:
        return Cost(4e-7 * shape.stored_values, 100 + 12e-6 * shape.stored_values)
    per_cell = min(5e-10 * shape.values_per_cell**2, 1e-11 * shape.genes**2) + 3e-8 * shape.values_per_cell
    return Cost(1e-7 * shape.genes**2 + per_cell * shape.cells, 200 + 12e-6 * shape.stored_values)


def scatter_matrix(matrix: Matrix, centre: Array, weights: Array | None = None) -> Array:
    """Genes x genes weighted sums of products about `centre`. Dense blocks keep the matrix's precision."""
    cells, genes = matrix.shape
    scatter = np.zeros((genes, genes))
    if sparse.issparse(matrix) and matrix.nnz < SPARSE_SHARE * cells * genes:
        matrix, weights = matrix.tocsr(), np.ones(cells) if weights is None else weights
        sums = np.zeros(genes)
        _add_sparse_products(matrix.data, matrix.indices, matrix.indptr, weights, scatter, sums)
        half = scatter - np.diag(scatter.diagonal() / 2) - np.outer(centre, sums - centre * weights.sum() / 2)
        return half + half.T
    dtype = np.result_type(matrix.dtype, np.float32)
    rounded = centre.astype(dtype)
    for rows in row_slices(cells, genes):
        block = dense(matrix[rows]) - rounded
        if weights is not None:
            scale_rows(block, np.sqrt(weights[rows]))
        scatter += block.T @ block
    return scatter


@kernel("(f4[::1], i4[::1], i4[::1], f8[::1], f8[:, ::1], f8[::1])")
def _add_sparse_products(
    values: Array, columns: Array, starts: Array, weights: Array, products: Array, sums: Array
) -> None:
    """Each pair of a row's entries is added once, on one side of the diagonal."""
    for row in range(len(weights)):
        stop = starts[row + 1]
        for entry in range(starts[row], stop):
            value, target = weights[row] * values[entry], products[columns[entry]]
            sums[columns[entry]] += value
            for other in range(np.uint64(entry), np.uint64(stop)):  # unsigned: no test for negative indices
                target[np.uint32(columns[other])] += value * values[other]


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
