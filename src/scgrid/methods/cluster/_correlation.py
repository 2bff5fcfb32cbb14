"""What the clusterings on correlations between cells share."""

from collections.abc import Callable

import numpy as np

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import dense, row_slices
from scgrid.numerics.ranks import unit_rows
from scgrid.numerics.statistics import moments

FEWEST_CELLS = 4


def on_varying_cells(values: Matrix, label: Callable[[Matrix], Array], *, floor: float = -np.inf) -> Array:
    """`label` applied without constant genes and then constant cells, which have no correlation and get -1.

    Values below `floor` are raised to it first.
    """
    values = values[:, np.flatnonzero(moments(values).variances()[0] > 0)]
    varying = np.zeros(values.shape[0], bool)
    if values.shape[1]:
        varying = dense(values.max(axis=1)) > np.maximum(dense(values.min(axis=1)), floor)
    if varying.sum() < FEWEST_CELLS:
        raise Skip(f"{varying.sum()} cells vary across these genes, and the clustering needs {FEWEST_CELLS}")
    if not varying.all():
        values = values[np.flatnonzero(varying)]
    labels = np.full(len(varying), -1)
    labels[varying] = label(values if floor == -np.inf else np.maximum(dense(values), floor))
    return labels


def correlation_distances(values: Array) -> Array:
    """1 - Pearson's r between all rows, as a square matrix."""
    rows = unit_rows(np.asarray(values, np.float64), centre=True)
    distances = rows @ rows.T
    np.subtract(1, distances, out=distances).clip(0, out=distances)
    np.fill_diagonal(distances, 0)
    return distances


def condensed_correlation_distances(values: Array) -> Array:
    """The same as SciPy's condensed vector, without ever holding the square."""
    rows = unit_rows(np.asarray(values, np.float64), centre=True)
    distances, filled = np.empty(len(rows) * (len(rows) - 1) // 2), 0
    for part in row_slices(len(rows), len(rows)):
        block = rows[part] @ rows[part.start :].T
        above = block[~np.tri(len(block), block.shape[1], dtype=np.bool_)]
        distances[filled : filled + len(above)] = np.maximum(1 - above, 0)
        filled += len(above)
    return distances
