"""RaceID with Ward's linkage on the correlation distances."""

from collections.abc import Iterator

from scipy.cluster.hierarchy import ward
from scipy.spatial.distance import squareform

from scgrid.core.types import Array, Cost, Matrix, OutputKind
from scgrid.methods.cluster._raceid import raceid_cost, saturated_clusters
from scgrid.numerics.trees import cut_tree

KINDS: tuple[OutputKind, ...] = ("matrix",)
LIBRARIES: tuple[str, ...] = ()


def estimate(cells: int, columns: int) -> Cost:
    return raceid_cost(cells, columns, seconds_per_pair=5e-8)


def cluster(values: Matrix, *, kind: OutputKind, populations: int, seed: int) -> Array:
    return saturated_clusters(values, partitions)


def partitions(distances: Array, most: int) -> Iterator[Array]:
    tree = ward(squareform(distances, checks=False))
    return (cut_tree(tree, clusters) for clusters in range(1, most + 1))
