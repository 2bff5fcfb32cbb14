"""Exact nearest neighbours by blocked matrix products."""

from typing import Any

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix, Neighbours
from scgrid.numerics.blocks import row_slices
from scgrid.numerics.gram import inner_products
from scgrid.numerics.jit import kernel
from scgrid.numerics.statistics import row_sums

_SCAN = 32


@kernel(*(f"({t}[:, ::1], f8[::1], i8[::1], i8[::1], b1, i8[:, ::1], f8[:, ::1])" for t in ("f4", "f8")))
def keep_nearest(
    products: Array, norms: Array, rows: Array, columns: Array, within: bool, indices: Array, best: Array
) -> None:
    """Merge a tile, whose rows and columns have these numbers, into each row's sorted list of |y|² - 2xy."""
    last, width = indices.shape[1] - 1, products.shape[1]
    for position, row in enumerate(rows):
        line, found, values = products[position], indices[row], best[row]
        worst = values[last]
        for start in range(0, width, _SCAN):
            # Most stretches hold no near cell, and this test of a whole stretch is vectorised.
            if start + _SCAN <= width:
                hits = 0
                for step in range(_SCAN):
                    hits += norms[np.uint64(start + step)] - 2.0 * line[np.uint64(start + step)] < worst
                if hits == 0:
                    continue
            for column in range(start, min(start + _SCAN, width)):
                value = norms[np.uint64(column)] - 2.0 * line[np.uint64(column)]
                if value < worst and not (within and columns[column] == row):
                    slot = last
                    while slot > 0 and values[np.uint64(slot - 1)] > value:
                        values[np.uint64(slot)] = values[np.uint64(slot - 1)]
                        found[np.uint64(slot)] = found[np.uint64(slot - 1)]
                        slot -= 1
                    values[slot], found[slot] = value, columns[column]
                    worst = values[last]


def nearest(reference: Matrix, k: int, query: Matrix | None = None, *, dtype: Any = np.float64) -> Neighbours:
    """The `k` nearest reference rows of each query row, or as many as there are. Ties go to the earlier row.

    Without a query, the neighbours of each reference row, itself excluded.
    """
    within = query is None
    rows = reference if query is None else query
    k = min(k, reference.shape[0] - within)
    indices = np.zeros((rows.shape[0], k), np.int64)
    best = np.full((rows.shape[0], k), np.inf)
    if k == 0:
        return Neighbours(indices, best)
    norms = row_sums(reference, power=2)
    numbers = np.arange(max(reference.shape[0], rows.shape[0]))
    # Dense tiles stay in the cache; sparse ones are large, to spread the cost of densifying.
    height, width = (4096, 4096) if sparse.issparse(reference) else (256, 1024)
    for columns in row_slices(reference.shape[0], 1, width):
        tile = reference[columns].astype(dtype, copy=False)
        for part in row_slices(rows.shape[0], 1, height):
            products = np.ascontiguousarray(inner_products(rows[part], tile, dtype))
            keep_nearest(products, norms[columns], numbers[part], numbers[columns], within, indices, best)
    return finished_lists(indices, best, norms if within else row_sums(rows, power=2))


def finished_lists(indices: Array, best: Array, norms: Array) -> Neighbours:
    """The lists of `keep_nearest` with true distances, given the queries' squared lengths. Overwrites `best`."""
    best += norms[:, None]
    return Neighbours(indices, np.sqrt(np.maximum(best, 0, out=best), out=best))


def neighbour_graph(indices: Array, columns: int | None = None) -> Matrix:
    """The directed, unweighted adjacency matrix of a neighbour list."""
    rows, k = indices.shape
    index_type = sparse.get_index_dtype(maxval=max(rows * k, columns or rows))
    entries = (
        np.ones(rows * k, np.float32),
        indices.astype(index_type, "C").ravel(),
        np.arange(rows + 1, dtype=index_type) * k,
    )
    return sparse.csr_array(entries, shape=(rows, columns or rows))
