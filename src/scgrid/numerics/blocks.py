"""Walking a matrix in row blocks, so that no step holds a dense copy of the whole."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix

BLOCK_VALUES = 1 << 22


def row_slices(rows: int, width: float, values: int = BLOCK_VALUES) -> Iterator[slice]:
    """Slices of about `values` values each, for rows of `width` values."""
    step = max(1, int(values / max(width, 1)))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def row_blocks(matrix: Matrix) -> Iterator[tuple[slice, Matrix]]:
    """Blocks of a bounded number of stored values, sparse if the matrix is. Do not write to them."""
    rows = matrix.shape[0]
    width = matrix.nnz / max(rows, 1) if sparse.issparse(matrix) else matrix.shape[1]
    for part in row_slices(rows, width):
        yield part, matrix if part == slice(0, rows) else matrix[part]


def dense(matrix: Matrix, dtype: Any = None) -> Array:
    """The matrix as a NumPy array; not a copy if it is one already."""
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, dtype=dtype)
