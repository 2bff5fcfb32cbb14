"""Inner products of rows, sparse or dense."""

from typing import Any

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import dense, row_slices
from scgrid.numerics.jit import kernel

# Above this share of non-zero values BLAS on a dense column beats a sparse product.
DENSE_SHARE = 0.12


def inner_products(left: Matrix, right: Matrix | None = None, dtype: Any = np.float64) -> Array:
    """`left @ right.T` as a dense array; the Gram matrix of `left` if `right` is left out."""
    other = left if right is None else right
    if not (sparse.issparse(left) and sparse.issparse(other)):
        left = left.astype(dtype, copy=False)
        return dense(left @ (left if right is None else right.astype(dtype, copy=False)).T)
    left, other = left.tocsr(), other.tocsr()
    common = np.bincount(other.indices, minlength=other.shape[1]) > DENSE_SHARE * other.shape[0]
    products = np.zeros((left.shape[0], other.shape[0]), dtype)
    columns = np.flatnonzero(common)
    for part in row_slices(len(columns), max(products.shape), 1 << 24):
        block = dense(left[:, columns[part]], dtype)
        products += block @ (block if right is None else dense(other[:, columns[part]], dtype)).T
    rare = np.flatnonzero(~common)
    _add_sparse(*_arrays(left[:, rare], dtype), *_arrays(other[:, rare].tocsc(), dtype), products)
    return products


def _arrays(matrix: Matrix, dtype: Any) -> tuple[Array, Array, Array]:
    return matrix.data.astype(dtype, copy=False), matrix.indices.astype(np.uint32), matrix.indptr.astype(np.uint64)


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
