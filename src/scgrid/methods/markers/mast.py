"""Markers by MAST's hurdle test (Finak et al. 2015), one population against the rest, as Seurat 2.3.0 runs it."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from scgrid.core.types import Array, Matrix
from scgrid.numerics.jit import kernel
from scgrid.numerics.statistics import moments

SMALLEST_GROUP = 3
SMALLEST_SHARE = 0.1
SIGNIFICANCE = 0.01
SLOPE_SCALE, INTERCEPT_SCALE = 2.5, 10.0
"""Of the Cauchy priors of the logistic part."""
BIN_WIDTH = 0.2
"""In standard deviations of the covariate."""

# Sums over the cells that express a gene, of the value y and the covariate z.
_COUNT, _Y, _YY, _Z, _ZZ, _ZY, _UNLOGGED = range(7)


@dataclass(frozen=True)
class RankedMarkers:
    """One population's significant, raised genes, best first."""

    columns: Array
    p_values: Array


def find_markers(logs: Matrix, codes: Array, covariate: Array, *, smallest_log_fold: float) -> list[RankedMarkers]:
    """For each population code. `logs` is a CSR matrix, and `covariate` has a value per cell, such as its depth."""
    varies = covariate.std() > 1e-5 * abs(covariate.mean())
    z = (covariate - covariate.mean()) / covariate.std(ddof=1) if varies else np.zeros(len(codes))
    sums = np.zeros((codes.max() + 1, logs.shape[1], 7))
    _add_expressed(logs.data, logs.indices, logs.indptr, np.array(codes, np.int64), z, sums)
    total = sums.sum(axis=0)
    return [
        _test_population(np.stack([total - own, own]), z, codes == code, smallest_log_fold)
        for code, own in enumerate(sums)
    ]


@kernel("(f4[::1], i4[::1], i4[::1], i8[::1], f8[::1], f8[:, :, ::1])")
def _add_expressed(values: Array, columns: Array, starts: Array, codes: Array, covariate: Array, sums: Array) -> None:
    for row in range(len(codes)):
        group, z = sums[codes[row]], covariate[row]
        for entry in range(starts[row], starts[row + 1]):
            y = np.float64(values[entry])
            if y > 0:
                for slot, term in enumerate((1.0, y, y * y, z, z * z, z * y, np.exp(y) - 1)):
                    group[columns[entry], slot] += term


def _test_population(sums: Array, z: Array, inside: Array, smallest_log_fold: float) -> RankedMarkers:
    """`sums` is sides x genes x terms, the rest first."""
    sizes = np.bincount(inside, minlength=2)[:, None]
    folds = np.diff(np.log1p(np.maximum(sums[..., _UNLOGGED], 0) / np.maximum(sizes, 1)), axis=0)[0]
    shares = np.round(sums[..., _COUNT] / np.maximum(sizes, 1), 3).max(axis=0)
    tested = np.flatnonzero((shares > SMALLEST_SHARE) & (np.abs(folds) > smallest_log_fold))
    raised = tested[folds[tested] > 0]
    if sizes.min() < SMALLEST_GROUP or not len(raised):
        return RankedMarkers(raised[:0], np.zeros(0))
    level, has_level = _level_statistic(sums[:, raised], _prior_squares(sums[:, tested].sum(axis=0)))
    statistic = level + _detection_statistic(sums[:, raised], z, inside)
    p_values = special.chdtrc(1 + has_level, np.maximum(statistic, 0))
    order = np.lexsort((-folds[raised], p_values))
    order = order[p_values[order] < SIGNIFICANCE]
    return RankedMarkers(raised[order], p_values[order])


def _centred(sums: Array) -> Array:
    """Sums of yy, zy and zz about the means."""
    y, z, count = sums[..., _Y], sums[..., _Z], np.maximum(sums[..., _COUNT], 1)
    return np.stack([sums[..., _YY] - y * y / count, sums[..., _ZY] - z * y / count, sums[..., _ZZ] - z * z / count])


def _prior_squares(sums: Array) -> float:
    """The squared residuals that an inverse-gamma prior, fitted across genes, adds to each gene's."""
    squares, freedom = _centred(sums)[0], sums[:, _COUNT] - 1
    usable = (freedom > 0) & (squares > 1e-9)
    half_squares, half_freedom = squares[usable] / 2, freedom[usable] / 2

    def loss(prior: Array) -> tuple[float, Array]:
        shape, rate = prior
        excess = np.log1p(half_squares / rate)
        value = special.betaln(half_freedom, shape) + half_freedom * np.log(rate) + excess * (half_freedom + shape)
        by_shape = special.digamma(shape) - special.digamma(half_freedom + shape) + excess
        by_rate = (half_freedom * rate - shape * half_squares) / (rate * (half_squares + rate))
        return value.sum(), np.array([by_shape.sum(), by_rate.sum()])

    _, rate = optimize.minimize(loss, [1.0, 1.0], jac=True, method="L-BFGS-B", bounds=[(1e-3, None)] * 2).x
    return 2 * rate


def _level_statistic(sums: Array, prior_squares: float) -> tuple[Array, Array]:
    """The Gaussian part's likelihood-ratio statistic, and whether that part can be tested."""

    def residual(yy: Array, zy: Array, zz: Array) -> Array:
        return np.maximum(yy - np.divide(zy * zy, zz, out=np.zeros_like(zz), where=zz > 1e-9), 0)

    expressing = sums[..., _COUNT].sum(axis=0)
    coefficients = 2 + (sums[..., _ZZ].sum(axis=0) > 0)
    testable = (sums[..., _COUNT].min(axis=0) > 0) & (expressing - coefficients > 1)
    null, full = residual(*_centred(sums.sum(axis=0))), residual(*_centred(sums).sum(axis=1))
    return np.where(testable, expressing * np.log((null + prior_squares) / (full + prior_squares)), 0), testable


def _detection_statistic(sums: Array, z: Array, inside: Array) -> Array:
    """The logistic part's likelihood-ratio statistic.

    The likelihood needs a gene's cells only through three sums. The rest of it is a smooth function of the covariate,
    summed over cells; two points with each narrow bin's mean and variance stand for the cells of that bin.
    """
    bins = np.unique(2 * np.floor(z / BIN_WIDTH) + inside, return_inverse=True)[1]
    binned = moments(np.column_stack([inside - inside.mean(), z]), bins)
    offsets = np.sqrt(binned.variances(ddof=0))
    points = np.concatenate([binned.means - offsets, binned.means + offsets])
    design, cells = np.column_stack([np.ones(len(points)), points]), np.tile(binned.sizes[:, 0] / 2, 2)
    both = sums.sum(axis=0)
    within = sums[1, :, _COUNT] - inside.mean() * both[:, _COUNT]
    observed = np.column_stack([both[:, _COUNT], within, both[:, _Z]])
    scales = np.array([INTERCEPT_SCALE, SLOPE_SCALE, SLOPE_SCALE / 2])
    null, full = (_log_likelihood(design[:, kept], cells, observed[:, kept], scales[kept]) for kept in ([0, 2], ...))
    return 2 * (full - null)


def _log_likelihood(design: Array, cells: Array, observed: Array, scales: Array) -> Array:
    """Of each gene's logistic regression under Cauchy priors, by the approximate EM of Gelman et al. 2008."""
    genes, terms = observed.shape
    products = (design[:, :, None] * design[:, None, :]).reshape(len(design), -1)
    coefficients, variances = np.zeros((genes, terms)), np.tile(scales**2, (genes, 1))
    coefficients[:, 0] = special.logit((observed[:, 0] + 0.5) / (cells.sum() + 1))
    moving = np.arange(genes)
    for _ in range(100):
        current = coefficients[moving]
        expected = special.expit(current @ design.T)
        slope = observed[moving] - (expected * cells) @ design - current / variances[moving]
        curvature = ((expected * (1 - expected) * cells) @ products).reshape(-1, terms, terms)
        covariance = np.linalg.inv(curvature + np.eye(terms) / variances[moving, None])
        step = (covariance @ slope[..., None])[..., 0]
        longest = np.abs(step).max(axis=1)
        # A full Newton step overshoots on a rare population's exclusive genes.
        coefficients[moving] += step / np.maximum(longest / 2, 1)[:, None]
        variances[moving] = (coefficients[moving] ** 2 + covariance.diagonal(axis1=1, axis2=2) + scales**2) / 2
        if not len(moving := moving[longest > 1e-4]):
            break
    return (coefficients * observed).sum(axis=1) - np.logaddexp(0, coefficients @ design.T) @ cells
