"""Silhouettes by cell type and by batch, as scib-metrics 0.5.10 defines them."""

import numpy as np

from scgrid.core.types import Array
from scgrid.numerics.blocks import row_slices
from scgrid.numerics.ranks import unit_rows
from scgrid.numerics.sampling import group_rows
from scgrid.numerics.statistics import moments


def type_silhouettes(coordinates: Array, types: Array) -> Array:
    """Each type's mean (silhouette + 1) / 2: 1 if it is compact and apart, 0.5 if it overlaps another."""
    sizes, cells = np.bincount(types), np.arange(len(types))
    sums = _distance_sums(coordinates, types)
    own = sums[cells, types] / np.maximum(sizes[types] - 1, 1)
    sums[cells, types] = np.inf
    widths = _silhouettes(own, (sums / sizes).min(axis=1), sizes[types])
    return (np.bincount(types, widths) / sizes + 1) / 2


def bras(coordinates: Array, types: Array, batches: Array) -> float:
    """Batch-removal-adapted silhouette (Rautenstrauch and Ohler 2025): from 0 to 1, higher is better mixed.

    Mean cosine distances follow from each batch's sum of unit vectors, so the time is linear.
    """
    scores = []
    for rows in group_rows(types):
        codes = batches[rows]
        if 1 < len(np.unique(codes)) < len(rows):
            units = unit_rows(coordinates[rows].astype(np.float64))
            totals = moments(units, codes)
            sizes, to_own = totals.sizes[codes, 0], np.einsum("ij,ij->i", units, totals.sums[codes])
            own = (sizes - to_own) / np.maximum(sizes - 1, 1)
            others = 1 - (units @ totals.sums.sum(axis=0) - to_own) / (len(rows) - sizes)
            scores.append(1 - np.abs(_silhouettes(own, others, sizes)).mean())
    return float(np.mean(scores)) if scores else np.nan


def _silhouettes(own: Array, others: Array, sizes: Array) -> Array:
    """0 for a cell that is alone in its group, or at no distance from any cell."""
    larger = np.maximum(own, others)
    return np.divide(others - own, larger, np.zeros(len(own)), where=(sizes > 1) & (larger > 1e-12))


def _distance_sums(coordinates: Array, types: Array) -> Array:
    """Cells x types sums of Euclidean distances, from tiles that stay in the cache."""
    sums = np.zeros((len(types), types.max() + 1))
    for code, members in enumerate(group_rows(types)):
        # About the type's own centre, single precision is enough for its small distances too.
        centred = (coordinates - coordinates[members].mean(axis=0, dtype=np.float64)).astype(np.float32)
        norms, ones = np.einsum("ij,ij->i", centred, centred), np.ones(len(types), np.float32)
        left = np.column_stack([centred, norms, ones])
        for columns in row_slices(len(members), 1, 1024):
            chosen = members[columns]
            right = np.vstack([-2 * centred[chosen].T, ones[chosen], norms[chosen]])
            for rows in row_slices(len(types), len(chosen), 1 << 17):
                squares = left[rows] @ right
                sums[rows, code] += np.sqrt(np.abs(squares, out=squares), out=squares) @ ones[: len(chosen)]
    return sums
