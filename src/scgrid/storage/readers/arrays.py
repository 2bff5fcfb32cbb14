"""Arrays in memory, HDF5 or zarr as `Values`."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse

from scgrid.core.errors import InputError
from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import row_slices
from scgrid.storage.readers.contents import BLOCK_VALUES, Values
from scgrid.storage.readers.spool import Spool, row_ranges

_PEEKED = 1 << 20


def dense(array: Any, *, by_column: bool = False) -> Values:
    """With `by_column`, the array's columns are the rows."""
    if len(array.shape) != 2:
        raise InputError(f"its matrix has {len(array.shape)} dimensions instead of 2.")
    height, width = array.shape[::-1] if by_column else array.shape

    def blocks(size: int = BLOCK_VALUES) -> Iterator[Matrix]:
        for part in row_slices(height, width, size):
            yield np.asarray(array[:, part]).T if by_column else np.asarray(array[part])

    return Values((height, width), blocks, lambda: next(blocks(_PEEKED), np.zeros(0)).ravel())


def compressed(data: Any, indices: Any, pointers: Any, shape: tuple[int, int]) -> Values:
    """The three arrays of a CSR matrix. They are checked, since SciPy trusts them."""

    def blocks() -> Iterator[Matrix]:
        starts = np.asarray(pointers[:], np.int64)
        is_whole = len(starts) == shape[0] + 1 and starts[0] == 0 and starts[-1] <= min(data.shape[0], indices.shape[0])
        if not is_whole or (np.diff(starts) < 0).any():
            raise InputError("the pointers of its sparse matrix are damaged, or overflowed 32 bits.")
        for first, last in row_ranges(starts):
            span = slice(int(starts[first]), int(starts[last]))
            columns = np.asarray(indices[span])
            if len(columns) and not 0 <= columns.min() <= columns.max() < shape[1]:
                raise InputError("its sparse matrix is damaged: it has values outside its own shape.")
            offsets = (starts[first : last + 1] - starts[first]).astype(np.int32)
            parts = np.array(data[span], np.float32), columns.astype(np.int32), offsets
            yield sparse.csr_array(parts, shape=(last - first, shape[1]))

    return Values(shape, blocks, lambda: np.asarray(data[:_PEEKED]))


def in_memory(matrix: Any) -> Values:
    if not sparse.issparse(matrix):
        return dense(matrix)
    rows = matrix.tocsr()
    return compressed(rows.data, rows.indices, rows.indptr, rows.shape)


def transposed(values: Values, stack: ExitStack) -> Values:
    shape = values.shape[::-1]

    @cache
    def spooled() -> Values:
        spool, column = Spool(stack), 0
        for block in values.blocks():
            spool.add(block.T, column=column)
            column += block.shape[0]
        return spool.values(shape)

    return Values(shape, lambda: spooled().blocks(), values.peek)


def with_columns(values: Values, columns: Array) -> Values:
    if np.array_equal(columns, np.arange(values.shape[1])):
        return values
    shape = values.shape[0], len(columns)
    return Values(shape, lambda: (block[:, columns] for block in values.blocks()), values.peek)


def assembled(parts: list[tuple[Values, Array, Array]], shape: tuple[int, int], stack: ExitStack) -> Values:
    """One matrix from parts, each with the places of its rows (-1 to leave one out) and of its columns."""
    if len(parts) == 1 and all(map(np.array_equal, parts[0][1:], map(np.arange, shape))):
        return parts[0][0]

    @cache
    def spooled() -> Values:
        spool = Spool(stack)
        for values, rows, columns in parts:
            start = 0
            for block in map(sparse.coo_array, values.blocks()):
                kept = (places := rows[start + block.row]) >= 0
                spool.add(sparse.coo_array((block.data[kept], (places[kept], columns[block.col[kept]])), shape=shape))
                start += block.shape[0]
        return spool.values(shape)

    return Values(shape, lambda: spooled().blocks(), parts[0][0].peek)


def first_rows(values: Values, count: int) -> Values:
    def blocks() -> Iterator[Matrix]:
        left = count
        for block in values.blocks():
            yield block[: max(0, left)]
            left -= block.shape[0]

    return Values((count, values.shape[1]), blocks, values.peek)
