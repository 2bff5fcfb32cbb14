"""Is there a batch effect? The data against the same data with the batch names dealt out at random."""

import numpy as np

from scgrid.core.types import Array
from scgrid.metrics.lisi import composition
from scgrid.metrics.space import Space
from scgrid.metrics.variance import batch_variance_share

PERMUTATIONS = 99
COMPARED_NEIGHBOURS = 30


def batch_effect(space: Space, types: Array, batches: Array) -> dict[str, float]:
    """Names are dealt out within each type, so that a batch's mix of types is not taken for an effect.

    `batch_effect` is 0 if neighbours share a cell's batch as often as by chance, and 1 if they always do.
    """
    assert space.coordinates is not None
    random, by_type = np.random.default_rng([0, 4]), np.argsort(types, kind="stable")
    permuted, shares, variances = np.empty_like(batches), [], []
    for permutation in range(PERMUTATIONS):
        order = random.permutation(len(types))
        permuted[by_type] = batches[order[np.argsort(types[order], kind="stable")]]
        shares.append(composition(space, permuted).own_share.mean())
        if permutation < 10:  # only their mean is used
            variances.append(batch_variance_share(space.coordinates, permuted))
    share, chance = composition(space, batches).own_share.mean(), float(np.mean(shares))
    return {
        "batch_effect": (share - chance) / (1 - chance) if chance < 1 else np.nan,
        "batch_effect_p": (1 + np.count_nonzero(np.array(shares) >= share)) / (1 + PERMUTATIONS),
        "same_batch_share": share,
        "same_batch_share_permuted": chance,
        "batch_variance_share": batch_variance_share(space.coordinates, batches),
        "batch_variance_share_permuted": float(np.mean(variances)),
    }


def neighbours_lost(space: Space, other: Space) -> float:
    """The share of each cell's 30 nearest in `other` that are not among its 30 nearest in `space`."""
    ours, theirs = (one.graph(COMPARED_NEIGHBOURS) > 0 for one in (space, other))
    return 1 - (ours * theirs).nnz / theirs.nnz if theirs.nnz else np.nan
