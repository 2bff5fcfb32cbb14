"""Leiden clusters, about as many as there are cell types."""

import random

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix

FIRST_RESOLUTION = 0.3


def matched_leiden(
    graph: Matrix, sizes: Array, *, resolution: float = FIRST_RESOLUTION, tries: int = 8, seed: int = 0
) -> tuple[Array, float]:
    """The clusters, and their resolution, whose number is nearest to that of the types of these `sizes`.

    The search bisects from `resolution` and never sees which cell has which type. Stray cells do not count
    as clusters.
    """
    import igraph

    edges = sparse.triu(graph + graph.T, k=1, format="coo")
    network = igraph.Graph(graph.shape[0], zip(edges.row.tolist(), edges.col.tolist(), strict=True))
    weights = edges.data.tolist()
    wanted, smallest = np.count_nonzero(sizes), min(5, sizes[sizes > 0].min())
    low, high = 0.0, np.inf
    tried = []
    for _ in range(tries):
        igraph.set_random_number_generator(random.Random(seed))
        clusters = np.array(network.community_leiden("modularity", weights, resolution).membership)
        excess = np.count_nonzero(np.bincount(clusters) >= smallest) - wanted
        tried.append((abs(excess), clusters, resolution))
        if excess == 0:
            break
        low, high = (low, resolution) if excess > 0 else (resolution, high)
        step = np.clip((wanted / max(wanted + excess, 1)) ** 3, 0.2, 5)
        resolution = float(np.sqrt(low * high) if low > 0 and high < np.inf else resolution * step)
    igraph.set_random_number_generator(random)
    return min(tried, key=lambda one: one[0])[1:]
