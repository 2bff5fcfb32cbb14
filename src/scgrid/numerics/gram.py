"""Inner products of rows, sparse or dense."""

from typing import Any

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import dense, row_slices

# Above this share of non-zero values BLAS on a dense column beats a sparse product.
DENSE_SHARE = 0.03


def inner_products(left: Matrix, right: Matrix | None = None, dtype: Any = np.float64) -> Array:
    """`left @ right.T` as a dense array; the Gram matrix of `left` if `right` is left out."""
    other = left if right is None else right
    if not (sparse.issparse(left) and sparse.issparse(other)):
        left = left.astype(dtype, copy=False)
        return dense(left @ (left if right is None else right.astype(dtype, copy=False)).T)
    common = np.bincount(other.indices, minlength=other.shape[1]) > DENSE_SHARE * other.shape[0]
    rare = np.flatnonzero(~common)
    products = dense(left[:, rare].astype(dtype) @ other[:, rare].astype(dtype).T)
    columns = np.flatnonzero(common)
    for part in row_slices(len(columns), max(left.shape[0], other.shape[0]), 1 << 24):
        block = dense(left[:, columns[part]].astype(dtype))
        products += block @ (block if right is None else dense(right[:, columns[part]].astype(dtype))).T
    return products
