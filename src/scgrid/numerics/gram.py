"""Inner products of rows, sparse or dense."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import dense, row_slices
from scgrid.numerics.jit import kernel

# Above this share of non-zero values BLAS on a dense column beats a sparse product.
DENSE_SHARE = 0.12

Entries: TypeAlias = tuple[Array, Array, Array]
"""A compressed matrix's values, their positions, and where each line starts."""


def inner_products(left: Matrix, right: Matrix | None = None, dtype: Any = np.float64) -> Array:
    """`left @ right.T` as a dense array; the Gram matrix of `left` if `right` is left out."""
    other = left if right is None else right
    if not (sparse.issparse(left) and sparse.issparse(other)):
        left = left.astype(dtype, copy=False)
        return dense(left @ (left if right is None else right.astype(dtype, copy=False)).T)
    left, other = left.tocsr(), other.tocsr()
    common = np.bincount(other.indices, minlength=other.shape[1]) > DENSE_SHARE * other.shape[0]
    products = np.zeros((left.shape[0], other.shape[0]), dtype)
    columns, entries = np.flatnonzero(common), _arrays(left, dtype)
    others = entries if right is None else _arrays(other, dtype)
    for part in row_slices(len(columns), max(products.shape), 1 << 24):
        block = _dense_columns(entries, columns[part], len(common))
        products += block @ (block if right is None else _dense_columns(others, columns[part], len(common))).T
    _add_sparse(*entries, *_arrays(_without_columns(other, common).tocsc(), dtype), products)
    return products


def _arrays(matrix: Matrix, dtype: Any) -> Entries:
    return matrix.data.astype(dtype, copy=False), matrix.indices.astype(np.uint32), matrix.indptr.astype(np.uint64)


def _dense_columns(entries: Entries, columns: Array, width: int) -> Array:
    """All other columns go to one spare column, which saves a test for each value."""
    slots = np.full(width, len(columns), np.uint32)
    slots[columns] = np.arange(len(columns))
    block = np.zeros((len(entries[2]) - 1, len(columns) + 1), entries[0].dtype)
    _scatter(*entries, slots, block)
    return block[:, :-1]


def _without_columns(matrix: Matrix, dropped: Array) -> Matrix:
    """Of the same shape."""
    kept = np.flatnonzero(~dropped[matrix.indices])
    starts = np.searchsorted(kept, matrix.indptr).astype(matrix.indptr.dtype)
    return sparse.csr_array((matrix.data[kept], matrix.indices[kept], starts), shape=matrix.shape)


@kernel(*(f"({t}[::1], u4[::1], u8[::1], u4[::1], {t}[:, ::1])" for t in ("f4", "f8")))
def _scatter(values: Array, columns: Array, starts: Array, slots: Array, out: Array) -> None:
    for row in range(len(out)):
        for entry in range(starts[row], starts[row + 1]):
            out[row, slots[columns[entry]]] += values[entry]


@kernel(*(f"({t}[::1], u4[::1], u8[::1], {t}[::1], u4[::1], u8[::1], {t}[:, ::1])" for t in ("f4", "f8")))
def _add_sparse(
    values: Array, columns: Array, starts: Array, others: Array, other_rows: Array, column_starts: Array, out: Array
) -> None:
    for row in range(len(out)):
        line = out[row]
        for entry in range(starts[row], starts[row + 1]):
            value, column = values[entry], columns[entry]
            for match in range(column_starts[column], column_starts[column + 1]):
                line[other_rows[match]] += value * others[match]
