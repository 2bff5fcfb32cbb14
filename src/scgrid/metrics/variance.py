"""Principal-component regression on the batch (Büttner et al. 2019)."""

import numpy as np

from scgrid.core.types import Array
from scgrid.numerics.statistics import moments


def batch_variance_share(coordinates: Array, batches: Array) -> float:
    """The share of the variance that lies between batches, which no rotation to principal axes changes."""
    centred = moments(coordinates - coordinates.mean(axis=0, dtype=np.float64), batches)
    total = centred.squares.sum()
    return float((centred.sums * centred.means).sum() / total) if total else 0.0


def pcr_comparison(before: Array, after: Array, batches: Array) -> float:
    """The relative fall of that share: 1 if none is left, 0 if it has not fallen."""
    share = batch_variance_share(before, batches)
    return max(0.0, 1 - batch_variance_share(after, batches) / share) if share else np.nan
