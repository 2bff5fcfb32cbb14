"""Spearman correlations of the same cells with many profiles, each on its own genes, from one sort."""

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix
from scgrid.numerics.jit import kernel
from scgrid.numerics.ranks import rank_rows


@kernel("(f4[::1], i4[::1], i8[::1])")
def _sort_rows(values: Array, columns: Array, starts: Array) -> None:
    for row in range(len(starts) - 1):
        first, stop = starts[row], starts[row + 1]
        order = np.argsort(values[first:stop])
        values[first:stop], columns[first:stop] = values[first:stop][order], columns[first:stop][order]


@kernel("(f4[::1], i4[::1], i8[::1], i8[::1], i8[::1], f8[::1])")
def _correlate(values: Array, columns: Array, starts: Array, rows: Array, slots: Array, profile: Array) -> Array:
    """`slots` is each column's place in the centred ranks `profile`, or -1. Ranks are halves, so sums are exact."""
    size, profile_squares = len(profile), (profile * profile).sum()
    kept_values, kept_slots = np.empty(size + 1, np.float32), np.empty(size + 1, np.int64)
    correlations = np.zeros(len(rows))
    for index, row in enumerate(rows):
        stored = 0
        for entry in range(starts[row], starts[row + 1]):
            slot = slots[columns[entry]]
            kept_values[stored], kept_slots[stored] = values[entry], slot
            stored += slot >= 0
        zeros, negatives, start = size - stored, 0, 0
        product = squares = stored_weight = 0.0
        while start < stored:
            stop, weight = start, 0.0
            while stop < stored and kept_values[stop] == kept_values[start]:
                weight += profile[kept_slots[stop]]
                stop += 1
            rank = (start + stop - size) / 2
            if kept_values[start] > 0:
                rank += zeros
            else:
                negatives = stop
            product += rank * weight
            squares += rank * rank * (stop - start)
            stored_weight += weight
            start = stop
        zero_rank = negatives + (zeros - size) / 2
        squares += zero_rank * zero_rank * zeros
        if squares * profile_squares > 0:
            correlations[index] = (product - zero_rank * stored_weight) / np.sqrt(squares * profile_squares)
    return correlations


class SortedCells:
    """Each cell's non-zero values in ascending order."""

    def __init__(self, matrix: Matrix) -> None:
        copy = sparse.csr_array(matrix, dtype=np.float32, copy=True)
        copy.eliminate_zeros()
        self._genes = copy.shape[1]
        self._entries = copy.data, copy.indices.astype(np.int32, copy=False), copy.indptr.astype(np.int64)
        _sort_rows(*self._entries)

    def spearman(self, rows: Array, genes: Array, profile: Array) -> Array:
        """The correlation of each of `rows` with `profile`, which has a value for each of `genes`; 0 if undefined."""
        slots = np.full(self._genes, -1)
        slots[genes] = np.arange(len(genes))
        return _correlate(*self._entries, rows, slots, rank_rows(profile[None])[0] - (len(genes) + 1) / 2)
