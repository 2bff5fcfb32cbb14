"""Seeded samples of cells, the same for every method that is compared."""

import numpy as np

from scgrid.core.types import Array

LEAST_PER_GROUP = 30


def sample_rows(cells: int, size: int, codes: Array | None = None) -> Array:
    """Ascending positions of `size` random cells, or of all. Rare groups are topped up so that none is lost."""
    order = np.random.default_rng(0).permutation(cells)
    chosen = np.zeros(cells, bool)
    chosen[order[:size]] = True
    if codes is not None and size < cells:
        for rows in group_rows(codes[order]):
            chosen[order[rows[:LEAST_PER_GROUP]]] = True
    return np.flatnonzero(chosen)


def group_rows(codes: Array, groups: int = 0) -> list[Array]:
    """For each code from 0, the ascending positions that have it."""
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes, minlength=groups))[:-1])
