"""Random orders of cells whose every beginning is a stratified sample."""

import numpy as np
import pandas as pd

from scgrid.core.types import Array
from scgrid.storage.selection import Selection


def stratified_order(selection: Selection, seed: int) -> Array:
    """Positions of all cells. The first n keep the populations' shares, and within those the batches'.

    One cell of each population comes first, so that no sample loses a population. With one seed, a smaller
    sample is part of every larger one.
    """
    random = np.random.default_rng(seed)
    labels, batches = _codes(selection, "label"), _codes(selection, "batch")
    shuffled = random.permutation(len(selection))
    by_batch = shuffled[np.argsort(_spread((labels * (batches.max() + 1) + batches)[shuffled], random))]
    keys = _spread(labels[by_batch], random)
    keys[np.unique(labels[by_batch], return_index=True)[1]] -= 1
    return by_batch[np.argsort(keys)]


def dealt_folds(selection: Selection, folds: int, seed: int) -> Array:
    """A fold for each cell: every population is dealt out in turn, however small it is."""
    shuffled = np.random.default_rng(seed).permutation(len(selection))
    by_label = shuffled[np.argsort(_codes(selection, "label")[shuffled], kind="stable")]
    return np.argsort(by_label) % folds


def _codes(selection: Selection, role: str) -> Array:
    if role not in selection.cells:
        return np.zeros(len(selection), int)
    return pd.factorize(selection.cells[role], use_na_sentinel=False)[0]


def _spread(strata: Array, random: np.random.Generator) -> Array:
    """Spaces each stratum's members evenly over [0, 1), in their order, from a random start."""
    codes = pd.factorize(strata)[0]
    sizes = np.bincount(codes)
    ranks = pd.Series(codes).groupby(codes).cumcount().to_numpy()
    return (ranks + random.random(len(sizes))[codes]) / sizes[codes]
