"""Matrices in zarr, in AnnData's layout, written and read in blocks."""

from collections.abc import Iterable

import numpy as np
import zarr
from scipy import sparse
from zarr.codecs import BloscCodec

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import row_blocks
from scgrid.numerics.jit import kernel
from scgrid.storage.folder import is_remote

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
    columns = np.arange(width) if columns is None else columns
    # An object store answers several requests at once; on a disk, small buffers are used again and again.
    matrix = _read_sparse(node, wanted, columns, READ_VALUES if is_remote(address) else CHUNK)
    return matrix if np.array_equal(order, np.arange(len(wanted))) else matrix[order]


def _read_sparse(group: zarr.Group, rows: Array, columns: Array, step: int) -> Matrix:
    """Ascending rows and distinct columns, from `step` stored values at a time."""
    places = np.full(group.attrs["shape"][1], -1, np.int32)
    places[columns] = np.arange(len(columns))
    assert np.array_equal(places[columns], np.arange(len(columns))), "a column is asked for twice"
    pointers, stored = group["indptr"][:], (group["data"], group["indices"])
    starts, stops = pointers[rows], pointers[rows + 1]
    limit = int((stops - starts).sum())
    index_type = np.int32 if limit < 2**31 else np.int64
    data, indices = np.empty(limit + 1, np.float32), np.empty(limit + 1, index_type)
    lengths, filled = np.zeros(len(rows) + 1, np.int64), 0
    for first in range(0, pointers[-1], step):
        reach = slice(stops.searchsorted(first, "right"), starts.searchsorted(first + step))
        if reach.start < reach.stop:
            block = (array[first : first + step] for array in stored)
            spans = (np.clip(edges[reach] - first, 0, step) for edges in (starts, stops))
            filled += _copy_entries(*block, *spans, places, data[filled:], indices[filled:], lengths[1:][reach])
    data.resize(filled, refcheck=False)
    indices.resize(filled, refcheck=False)
    matrix = sparse.csr_array((data, indices, lengths.cumsum(dtype=index_type)), shape=(len(rows), len(columns)))
    if (np.diff(columns) < 0).any():
        matrix.sort_indices()
    return matrix


@kernel("(f4[::1], i4[::1], i8[::1], i8[::1], i4[::1], f4[::1], i4[::1], i8[::1])")
def _copy_entries(
    values: Array,
    columns: Array,
    starts: Array,
    stops: Array,
    places: Array,
    data: Array,
    indices: Array,
    lengths: Array,
) -> int:
    """Those of each span whose column has a place; `data` and `indices` need one to spare. Returns their number."""
    filled = 0
    for row in range(len(starts)):
        before = filled
        for entry in range(np.uint64(starts[row]), np.uint64(stops[row])):
            place = places[np.uint32(columns[entry])]
            data[np.uint64(filled)], indices[np.uint64(filled)] = values[entry], place
            filled += place >= 0
        lengths[row] += filled - before
    return filled
