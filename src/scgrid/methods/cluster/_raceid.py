"""RaceID's `clustexp` (Herman et al. 2018, Nat Methods 15:379), which chooses the number of clusters itself.

Its bootstraps, which only rate the clusters' stability, are left out.
"""

from collections.abc import Callable, Iterable

import numpy as np

from scgrid.core.types import Array, Cost, Matrix
from scgrid.methods.cluster._correlation import correlation_distances, on_varying_cells
from scgrid.numerics.statistics import one_hot

MOST_CLUSTERS = 30


def saturated_clusters(values: Matrix, partitions: Callable[[Array, int], Iterable[Array]]) -> Array:
    """The first partition after which the dispersion falls no faster than it goes on to.

    `partitions(distances, most)` gives the labels for 1 to `most` clusters.
    """

    def label(varying: Array) -> Array:
        distances = correlation_distances(varying)
        candidates = list(partitions(distances, min(MOST_CLUSTERS, len(distances) - 1)))
        falls = -np.diff([log_dispersion(distances, labels) for labels in candidates])
        settled = (k for k in range(len(falls) - 1) if falls[k] < falls[k:].mean() + falls[k:].std(ddof=1))
        return candidates[next(settled, len(falls) - 1)]

    return on_varying_cells(values, label, floor=0)


def log_dispersion(distances: Array, labels: Array) -> float:
    """ln W: half the sum over cells of the mean distance to the members of the cell's cluster."""
    sizes = np.bincount(labels)
    totals = (one_hot(labels, len(sizes)).T @ distances)[labels, np.arange(len(labels))]
    return float(np.log(max((totals / sizes[labels]).sum() / 2, 1e-12)))


def raceid_cost(cells: int, columns: int, seconds_per_pair: float) -> Cost:
    seconds = cells**2 * (seconds_per_pair + 2e-11 * columns)
    return Cost(seconds, memory_mb=20e-6 * cells**2 + 24e-6 * cells * columns)
