"""RaceID with k-means, from one random start, on the rows of the distance matrix."""

from collections.abc import Iterator

import numpy as np

from scgrid.core.types import Array, Cost, Matrix, OutputKind
from scgrid.methods.cluster._raceid import raceid_cost, saturated_clusters
from scgrid.numerics.hartigan_wong import HartiganWong

KINDS: tuple[OutputKind, ...] = ("matrix",)
LIBRARIES: tuple[str, ...] = ()


def estimate(cells: int, columns: int) -> Cost:
    return raceid_cost(cells, columns, seconds_per_pair=1e-7 + 1e-11 * cells)


def cluster(values: Matrix, *, kind: OutputKind, populations: int, seed: int) -> Array:
    def partitions(distances: Array, most: int) -> Iterator[Array]:
        kmeans, random = HartiganWong(distances), np.random.default_rng(seed)
        return (kmeans.labels(clusters, 1, random) for clusters in range(1, most + 1))

    return saturated_clusters(values, partitions)
