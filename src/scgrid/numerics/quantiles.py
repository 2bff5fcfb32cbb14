"""Quantiles of sparse, non-negative data, found by sorting the stored values only."""

from itertools import pairwise

import numpy as np

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import dense
from scgrid.numerics.jit import kernel


def column_quantiles(matrix: Matrix, share: float, *, with_zeros: bool = True) -> Array:
    """As `np.quantile` over each column, or over its values above zero; 0 where there are none."""
    columns = matrix.tocsc(copy=True)
    columns.eliminate_zeros()
    stored = np.diff(columns.indptr)
    sizes = np.full(len(stored), matrix.shape[0]) if with_zeros else stored
    position = share * np.maximum(sizes - 1, 0)
    values = np.append(_sorted_values(columns).astype(np.float64), 0)

    def at(rank: Array) -> Array:
        offset = rank.astype(np.int64) - (sizes - stored)
        return values[np.where((offset >= 0) & (stored > 0), columns.indptr[:-1] + offset, -1)]

    below = at(np.floor(position))
    return below + (at(np.ceil(position)) - below) * (position % 1)


def quantile_normalised(matrix: Matrix, columns: Array, transform: np.ufunc) -> Array:
    """These columns of a CSR matrix after `transform`, with every row given the rows' mean distribution.

    Tied values get the value at their average rank, as in preprocessCore. `transform` must rise and keep 0.
    """
    ordered = _sorted_values(matrix)
    wanted = np.ascontiguousarray(dense(matrix[:, columns]))
    distribution = _mean_distribution(transform(ordered), matrix.indptr, matrix.shape[1])
    return _at_own_ranks(wanted, ordered, matrix.indptr, distribution)


def _sorted_values(matrix: Matrix) -> Array:
    """The stored values, ascending within each row of a CSR matrix or column of a CSC one."""
    values = matrix.data.copy()
    for start, stop in pairwise(matrix.indptr.tolist()):
        values[start:stop].sort()
    return values


@kernel("(f4[::1], i4[::1], i8)")
def _mean_distribution(ordered: Array, starts: Array, width: int) -> Array:
    sums = np.zeros(width)
    for row in range(len(starts) - 1):
        for entry in range(starts[row], starts[row + 1]):
            sums[width - starts[row + 1] + entry] += ordered[entry]
    return sums / (len(starts) - 1)


@kernel("(f4[:, ::1], f4[::1], i4[::1], f8[::1])")
def _at_own_ranks(wanted: Array, ordered: Array, starts: Array, distribution: Array) -> Array:
    result = np.empty(wanted.shape)
    for row in range(len(wanted)):
        stored = ordered[starts[row] : starts[row + 1]]
        zeros = len(distribution) - len(stored)
        for column, value in enumerate(wanted[row]):
            first = zeros + np.searchsorted(stored, value) if value > 0 else 0
            last = zeros + np.searchsorted(stored, value, side="right") - 1
            result[row, column] = (distribution[(first + last) // 2] + distribution[(first + last + 1) // 2]) / 2
    return result
