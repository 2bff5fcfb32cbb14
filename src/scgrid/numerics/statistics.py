"""Sums, means and variances of rows, columns and groups, accumulated in float64."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import row_blocks
from scgrid.numerics.jit import kernel


@dataclass(frozen=True)
class Moments:
    """Groups x genes statistics. `sizes` is a column, so that it divides the others."""

    sizes: Array
    sums: Array
    squares: Array
    detected: Array
    """Cells with a value above zero."""

    @property
    def means(self) -> Array:
        return self.sums / np.maximum(self.sizes, 1)

    def variances(self, ddof: int = 1) -> Array:
        deviations = self.squares - self.sums * self.means
        # What is left of a constant gene is rounding error, and callers test for exactly zero.
        deviations[deviations <= 1e-12 * self.squares] = 0
        return deviations / np.maximum(self.sizes - ddof, 1)


@kernel("(f4[::1], i4[::1], i4[::1], i8[::1], f8[:, :, ::1])")
def _add_sparse(values: Array, columns: Array, starts: Array, codes: Array, totals: Array) -> None:
    for row in range(len(codes)):
        group = totals[codes[row]]
        for entry in range(starts[row], starts[row + 1]):
            value, column = np.float64(values[entry]), columns[entry]
            group[column, 0] += value
            group[column, 1] += value * value
            group[column, 2] += value > 0


@kernel("(f4[:, ::1], i8[::1], f8[:, :, ::1])", "(f8[:, ::1], i8[::1], f8[:, :, ::1])")
def _add_dense(values: Array, codes: Array, totals: Array) -> None:
    for row in range(len(codes)):
        group = totals[codes[row]]
        for column in range(values.shape[1]):
            value = np.float64(values[row, column])
            group[column, 0] += value
            group[column, 1] += value * value
            group[column, 2] += value > 0


def moments(matrix: Matrix, codes: Array | None = None, groups: int | None = None) -> Moments:
    """Per-gene moments of each group of rows, in one pass. Without `codes` all rows are one group."""
    codes = np.zeros(matrix.shape[0], np.int64) if codes is None else np.array(codes, np.int64)
    sizes = np.bincount(codes, minlength=groups or 1)
    totals = np.zeros((len(sizes), matrix.shape[1], 3))
    if sparse.issparse(matrix):
        matrix = matrix.tocsr()
        _add_sparse(matrix.data, matrix.indices, matrix.indptr, codes, totals)
    else:
        for rows, block in row_blocks(matrix):
            _add_dense(np.ascontiguousarray(block), codes[rows], totals)
    return Moments(sizes[:, None], totals[..., 0], totals[..., 1], totals[..., 2])


def row_sums(matrix: Matrix, power: Literal[1, 2] = 1) -> Array:
    """Each row's sum of values, or of their squares with `power=2`."""
    sums = np.zeros(matrix.shape[0])
    if sparse.issparse(matrix):
        matrix = matrix.tocsr()
        _sum_sparse_rows(matrix.data, matrix.indptr, power == 2, sums)
    else:
        for rows, block in row_blocks(matrix):
            block = block.astype(np.float64)
            sums[rows] = (block if power == 1 else block**power).sum(axis=1)
    return sums


@kernel(*(f"({t}[::1], i4[::1], b1, f8[::1])" for t in ("f4", "f8")), fastmath={"reassoc"})
def _sum_sparse_rows(values: Array, starts: Array, squared: bool, sums: Array) -> None:
    for row in range(len(sums)):
        total = 0.0
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            value = np.float64(values[entry])
            total += value * value if squared else value
        sums[row] = total


def scale_rows(matrix: Matrix, factors: Array) -> None:
    """Multiply each row by its factor, in place."""
    if sparse.issparse(matrix):
        _scale_sparse_rows(matrix.data, matrix.indptr, np.asarray(factors, np.float64))
    else:
        matrix *= factors[:, None].astype(matrix.dtype)


@kernel("(f4[::1], i4[::1], f8[::1])")
def _scale_sparse_rows(values: Array, starts: Array, factors: Array) -> None:
    for row in range(len(factors)):
        for entry in range(starts[row], starts[row + 1]):
            values[entry] *= factors[row]


def one_hot(codes: Array, groups: int, dtype: Any = np.float64) -> Matrix:
    """A sparse rows x groups indicator."""
    rows = len(codes)
    return sparse.csr_array((np.ones(rows, dtype), codes, np.arange(rows + 1)), shape=(rows, groups))


def top_indices(scores: Array, count: int) -> Array:
    """Positions of the `count` highest scores, highest first. Ties keep their order, as in R."""
    return np.argsort(-scores, kind="stable")[:count]
