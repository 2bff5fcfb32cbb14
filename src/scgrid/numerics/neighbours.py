"""Exact nearest neighbours by blocked matrix products."""

from typing import Any

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix, Neighbours
from scgrid.numerics.blocks import row_slices
from scgrid.numerics.gram import inner_products
from scgrid.numerics.jit import kernel
from scgrid.numerics.statistics import row_sums


@kernel(*(f"({t}[:, ::1], f8[::1], i8, i8, i8[:, ::1], f8[:, ::1])" for t in ("f4", "f8")))
def _keep_nearest(products: Array, norms: Array, first: int, own: int, indices: Array, best: Array) -> None:
    """Merge a tile into each row's sorted list. Row i skips reference row `own + i`."""
    last = indices.shape[1] - 1
    for row in range(products.shape[0]):
        worst = best[row, last]
        for column in range(products.shape[1]):
            value = norms[column] - 2.0 * products[row, column]
            if value < worst and first + column != own + row:
                slot = last
                while slot > 0 and best[row, slot - 1] > value:
                    best[row, slot], indices[row, slot] = best[row, slot - 1], indices[row, slot - 1]
                    slot -= 1
                best[row, slot], indices[row, slot] = value, first + column
                worst = best[row, last]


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
    # Dense tiles stay in the cache; sparse ones are large, to spread the cost of densifying.
    height, width = (4096, 4096) if sparse.issparse(reference) else (256, 1024)
    for columns in row_slices(reference.shape[0], 1, width):
        tile = reference[columns].astype(dtype, copy=False)
        for part in row_slices(rows.shape[0], 1, height):
            products = np.ascontiguousarray(inner_products(rows[part], tile, dtype))
            own = part.start if within else -height
            _keep_nearest(products, norms[columns], columns.start, own, indices[part], best[part])
    best += (norms if within else row_sums(rows, power=2))[:, None]
    return Neighbours(indices, np.sqrt(np.maximum(best, 0, out=best), out=best))


def neighbour_graph(indices: Array, columns: int | None = None) -> Matrix:
    """The directed, unweighted adjacency matrix of a neighbour list."""
    rows, k = indices.shape
    entries = (np.ones(rows * k, np.float32), indices.flatten(), np.arange(rows + 1) * k)
    return sparse.csr_array(entries, shape=(rows, columns or rows))
