"""Linear discriminant analysis equal to scikit-learn's SVD solver, from the smaller of the two Gram matrices."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from scipy import linalg, sparse

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import dense, row_slices
from scgrid.numerics.gram import inner_products
from scgrid.numerics.statistics import moments, one_hot

SMALLEST_VARIANCE = 1e-8
"""Directions with less within-population variance are dropped: the square of scikit-learn's `tol`."""


def fit_discriminant(matrix: Matrix, codes: Array, *, unbiased: bool) -> tuple[Array, Array]:
    """Genes x populations weights, and the intercepts with the log priors."""
    by_population = moments(matrix, codes)
    cells, populations = len(codes), len(by_population.sizes)
    priors = by_population.sizes[:, 0] / cells
    spread = np.sqrt(priors @ by_population.variances(ddof=0))
    genes = np.flatnonzero(spread)
    overall = priors @ by_population.means
    weights = np.zeros((matrix.shape[1], populations))
    if len(genes):
        scale = spread[genes] * np.sqrt(cells)  # so that the scatter matrix is a correlation matrix
        means = by_population.means[:, genes]
        solve = _solve_by_cells if cells - populations < len(genes) else _solve_by_genes
        solution = solve(matrix, codes, genes, means, scale, ((means - overall[genes]) / scale).T)
        weights[genes] = solution / scale[:, None] * (cells - populations if unbiased else cells)
    midpoints = (by_population.means + overall) / 2
    return weights, np.log(priors) - np.einsum("pg,gp->p", midpoints, weights)


def _solve_by_genes(matrix: Matrix, codes: Array, genes: Array, means: Array, scale: Array, offsets: Array) -> Array:
    scatter = np.zeros((len(genes), len(genes)))
    for rows in row_slices(len(codes), len(genes)):
        block = dense(matrix[rows])[:, genes] - means[codes[rows]]
        scatter += block.T @ block
    return _pseudo_inverse(scatter / np.outer(scale, scale))(offsets)


def _solve_by_cells(matrix: Matrix, codes: Array, genes: Array, means: Array, scale: Array, offsets: Array) -> Array:
    """With Z the scaled deviations from the population means, (Z'Z)^+ = Z' (ZZ')^+ (ZZ')^+ Z."""
    scaled = matrix[:, genes] @ sparse.diags_array(1 / scale)
    members = one_hot(codes, len(means))
    sizes = np.bincount(codes)[:, None]

    def centred(values: Array) -> Array:
        return values - (members.T @ values / sizes)[codes]

    # The null space of ZZ' is that of the population indicators. Adding its projector changes no solution here,
    # and centring on both sides is the same as one symmetric update of low rank.
    gram = inner_products(scaled)
    group_means = members.T @ gram / sizes
    update = group_means - (members.T @ group_means.T / sizes + np.diag(1 / sizes[:, 0]))[:, codes] / 2
    for rows in row_slices(len(gram), len(gram), 1 << 18):
        gram[rows] -= update[codes[rows]] + update[:, rows].T[:, codes]
    solve = _pseudo_inverse(gram)
    return np.asarray(scaled.T @ centred(solve(solve(centred(scaled @ offsets)))))


def _pseudo_inverse(symmetric: Array) -> Callable[[Array], Array]:
    """By Cholesky, unless repeated cells or dependent genes make the matrix singular."""
    with suppress(linalg.LinAlgError):
        factor = linalg.cho_factor(symmetric.T, check_finite=False)
        # With a norm of 1 this estimates 1 / |inverse|, which lies below the smallest eigenvalue.
        if linalg.lapack.dpocon(factor[0], 1.0)[0] > 10 * SMALLEST_VARIANCE:
            return lambda values: linalg.cho_solve(factor, values, check_finite=False)
    variances, axes = linalg.eigh(symmetric.T, driver="evd", overwrite_a=True, check_finite=False)
    inverse = np.divide(1, variances, np.zeros(len(variances)), where=variances > SMALLEST_VARIANCE)
    return lambda values: axes @ (inverse[:, None] * (axes.T @ values))
