"""Cutting the trees of hierarchical clustering."""

import numpy as np
from scipy.cluster.hierarchy import fcluster

from scgrid.core.types import Array


def cut_tree(linkage: Array, clusters: int) -> Array:
    """Labels from 0 after all but the last `clusters - 1` merges, even where heights are tied."""
    ranked = linkage.copy()
    ranked[:, 2] = np.arange(1, len(linkage) + 1)
    return fcluster(ranked, len(linkage) + 1.5 - clusters, "distance").astype(np.int64) - 1
