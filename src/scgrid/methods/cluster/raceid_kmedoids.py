"""RaceID with k-medoids (PAM) on the correlation distances."""

from collections.abc import Iterator

import numpy as np

from scgrid.core.types import Array, Cost, Matrix, OutputKind
from scgrid.methods.cluster._raceid import raceid_cost, saturated_clusters

KINDS: tuple[OutputKind, ...] = ("matrix",)
LIBRARIES: tuple[str, ...] = ("kmedoids",)


def estimate(cells: int, columns: int) -> Cost:
    return raceid_cost(cells, columns, seconds_per_pair=1e-6)


def cluster(values: Matrix, *, kind: OutputKind, populations: int, seed: int) -> Array:
    return saturated_clusters(values, partitions)


def partitions(distances: Array, most: int) -> Iterator[Array]:
    import kmedoids

    by_column = distances.T  # the same values, in the order in which the library reads them
    # PAM's greedy start adds one medoid at a time, so one run serves every k. FastPAM1 makes PAM's own swaps.
    medoids = kmedoids.pam_build(by_column, most).medoids
    for clusters in range(1, most + 1):
        yield kmedoids.fastpam1(by_column, medoids[:clusters].copy(), max_iter=1000).labels.astype(np.int64)
