"""Ranks, and the row-by-row similarities built on them."""

import numpy as np

from scgrid.core.types import Array
from scgrid.numerics.jit import kernel


@kernel("(f8[:, ::1],)")
def _average_ranks(values: Array) -> Array:
    ranks = np.empty(values.shape)
    for index, row in enumerate(values):
        # Expression is mostly zeros, which share one rank and need no sorting.
        stored = np.flatnonzero(row)
        order = stored[np.argsort(row[stored])]
        zeros = len(row) - len(order)
        ranks[index] = (row < 0).sum() + (zeros + 1) / 2
        start = 0
        while start < len(order):
            value, stop = row[order[start]], start + 1
            while stop < len(order) and row[order[stop]] == value:
                stop += 1
            for position in range(start, stop):
                ranks[index, order[position]] = (start + stop + 1) / 2 + (zeros if value > 0 else 0)
            start = stop
    return ranks


def rank_rows(values: Array) -> Array:
    """Average ranks within each row, from 1."""
    return _average_ranks(np.ascontiguousarray(values, np.float64))


def unit_rows(values: Array, *, centre: bool = False) -> Array:
    """Rows at unit length; zero rows stay zero. Their products are cosines, or Pearson's r if centred."""
    if centre:
        constant = np.ptp(values, axis=1) == 0
        values = values - values.mean(axis=1, keepdims=True)
        values[constant] = 0
    lengths = np.sqrt(np.einsum("ij,ij->i", values, values))[:, None]
    return values / np.where(lengths > 0, lengths, 1)


def spearman_rows(values: Array) -> Array:
    """Rows whose products are Spearman correlations; 0 for a constant row."""
    return unit_rows(rank_rows(values), centre=True)
