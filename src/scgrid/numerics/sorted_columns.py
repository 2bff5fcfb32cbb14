"""A matrix's columns, each sorted once, with each value found in constant time."""

from itertools import pairwise
from typing import TypeAlias

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import dense
from scgrid.numerics.jit import kernel

SortedColumns: TypeAlias = tuple[Array, Array, Array, Array]
"""Each column's start; the values by row; the rows by descending value; and for each column and 32 rows, a bit
for each row that has a value beside the number of values in earlier rows."""
SIGNATURE = "Tuple((i8[::1], f4[::1], u4[::1], u4[:, :, ::1]))"


def sorted_columns(matrix: Matrix) -> SortedColumns:
    """Zeros are left out, unless there are negative values: what is left out must be the lowest."""
    cells, genes = matrix.shape
    if (matrix.data if sparse.issparse(matrix) else matrix).min(initial=0) < 0:
        values = dense(matrix, np.float32).ravel("F")
        rows, starts = np.tile(np.arange(cells, dtype=np.uint32), genes), np.arange(genes + 1) * cells
    else:
        stored = sparse.csc_array(matrix, dtype=np.float32, copy=True)
        stored.sum_duplicates()  # also sorts; a row listed twice would overrun the trees' buffers
        stored.eliminate_zeros()
        values, starts = stored.data, stored.indptr.astype(np.int64)
        rows = stored.indices.astype(np.int32, copy=False).view(np.uint32)
    words = _row_bits(starts, rows, cells)
    for start, stop in pairwise(starts.tolist()):
        rows[start:stop] = rows[start:stop][values[start:stop].argsort()[::-1]]
    return starts, values, rows, words


@kernel("(i8[::1], u4[::1], i8)")
def _row_bits(starts: Array, rows: Array, cells: int) -> Array:
    words = np.zeros((len(starts) - 1, cells // 32 + 1, 2), np.uint32)
    for column in range(len(words)):
        for earlier, row in enumerate(rows[starts[column] : starts[column + 1]]):
            if not words[column, row >> 5, 0]:
                words[column, row >> 5, 1] = earlier
            words[column, row >> 5, 0] |= 1 << (row & 31)
    return words
