"""Leiden clusters, about as many as there are cell types."""

import numpy as np

from scgrid.core.types import Array, Matrix
from scgrid.numerics.communities import as_igraph, leiden

FIRST_RESOLUTION = 0.3


def matched_leiden(graph: Matrix, sizes: Array, *, resolution: float, tries: int, seed: int) -> tuple[Array, float]:
    """The clusters, and their resolution, whose number is nearest to that of the types of these `sizes`.

    The search bisects from `resolution` and never sees which cell has which type. Stray cells do not count
    as clusters.
    """
    network = as_igraph(graph)
    wanted, smallest = int(np.count_nonzero(sizes)), min(5, sizes[sizes > 0].min())
    low, high = 0.0, np.inf
    tried = []
    for _ in range(tries):
        clusters = leiden(network, resolution, iterations=2, seed=seed)
        excess = int(np.count_nonzero(np.bincount(clusters) >= smallest)) - wanted
        tried.append((abs(excess), clusters, resolution))
        if excess == 0:
            break
        low, high = (low, resolution) if excess > 0 else (resolution, high)
        step = np.clip((wanted / max(wanted + excess, 1)) ** 3, 0.2, 5)
        resolution = float(np.sqrt(low * high) if low > 0 and high < np.inf else resolution * step)
    return min(tried, key=lambda one: one[0])[1:]
