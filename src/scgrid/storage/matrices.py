"""Matrices in zarr, in AnnData's layout, written and read in blocks."""

from collections.abc import Iterable, Iterator

import numpy as np
import zarr
from scipy import sparse
from zarr.codecs import BloscCodec

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import row_blocks

CHUNK = 1 << 20
READ_VALUES = 8 * CHUNK
_CODEC = BloscCodec(cname="lz4", shuffle="shuffle")


def write_sparse(address: str, blocks: Iterable[Matrix], columns: int) -> None:
    """Write CSR row blocks as one matrix, with 64-bit row pointers."""
    group = zarr.open_group(address, mode="w-")
    data, indices = (
        group.create_array(name, shape=(0,), dtype=dtype, chunks=(CHUNK,), compressors=_CODEC)
        for name, dtype in (("data", np.float32), ("indices", np.int32))
    )
    lengths = [np.zeros(1, np.int64)]
    for block in blocks:
        data.append(block.data)
        indices.append(block.indices.astype(np.int32, copy=False))
        lengths.append(np.diff(block.indptr))
    pointers = np.cumsum(np.concatenate(lengths))
    group.create_array("indptr", data=pointers, chunks=(min(len(pointers), CHUNK),))
    shape = [len(pointers) - 1, columns]
    group.update_attributes({"encoding-type": "csr_matrix", "encoding-version": "0.1.0", "shape": shape})


def write_matrix(address: str, matrix: Matrix) -> None:
    if sparse.issparse(matrix):
        write_sparse(address, (block for _, block in row_blocks(matrix)), matrix.shape[1])
    else:
        chunks = (max(1, min(len(matrix), CHUNK // matrix.shape[1])), matrix.shape[1])
        zarr.create_array(address, data=matrix, chunks=chunks, compressors=_CODEC)


def read_matrix(address: str, rows: Array | None = None, columns: Array | None = None) -> Matrix:
    """These rows and columns, in the order given. Sparse data never takes much more memory than the result."""
    node = zarr.open(address, mode="r")
    if isinstance(node, zarr.Array):
        values = node[:] if rows is None else node.oindex[rows]
        return values if columns is None else values[:, columns]
    height, width = node.attrs["shape"]
    wanted, order = np.unique(np.arange(height) if rows is None else rows, return_inverse=True)
    if columns is not None and np.array_equal(columns, np.arange(width)):
        columns = None
    pointers = node["indptr"][:]
    limit = int(np.diff(pointers)[wanted].sum())
    index_type = np.int32 if limit < 2**31 else np.int64
    data, indices = np.empty(limit, np.float32), np.empty(limit, index_type)
    lengths, filled = [np.zeros(1, index_type)], 0
    for block in _sparse_blocks(node, pointers, wanted, width):
        if columns is not None:
            block = block[:, columns]
            block.sort_indices()
        data[filled : filled + block.nnz], indices[filled : filled + block.nnz] = block.data, block.indices
        lengths.append(np.diff(block.indptr))
        filled += block.nnz
    data.resize(filled, refcheck=False)
    indices.resize(filled, refcheck=False)
    starts = np.cumsum(np.concatenate(lengths), dtype=index_type)
    matrix = sparse.csr_array((data, indices, starts), shape=(len(wanted), width if columns is None else len(columns)))
    return matrix if np.array_equal(order, np.arange(len(wanted))) else matrix[order]


def _sparse_blocks(group: zarr.Group, pointers: Array, wanted: Array, width: int) -> Iterator[Matrix]:
    data, indices = group["data"], group["indices"]
    for rows in np.split(wanted, np.flatnonzero(np.diff(pointers[wanted] // READ_VALUES)) + 1):
        if len(rows):
            starts = pointers[rows[0] : rows[-1] + 2]
            span = slice(int(starts[0]), int(starts[-1]))
            parts = (data[span], indices[span], (starts - starts[0]).astype(np.int32))
            block = sparse.csr_array(parts, shape=(len(starts) - 1, width))
            yield block if len(rows) == block.shape[0] else block[rows - rows[0]]
