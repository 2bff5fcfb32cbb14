"""Seeded samples and folds of cells, the same for every method that is compared."""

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


def stratified_folds(labels: Array, folds: int, seed: int | None = None) -> Array:
    """Each cell's fold, in order or shuffled. Those of scikit-learn, whose import would cost every worker a second."""
    _, firsts, codes = np.unique(labels, return_index=True, return_inverse=True)
    assigned, dealt = np.empty(len(labels), np.int64), 0
    random = None if seed is None else np.random.RandomState(seed)
    for rows in group_rows(firsts.argsort().argsort()[codes]):
        shares = np.sort(np.arange(dealt, dealt + len(rows)) % folds)
        assigned[rows] = random.permutation(shares) if random else shares
        dealt += len(rows)
    return assigned
