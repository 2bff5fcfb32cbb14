"""Louvain (Blondel et al. 2008, J Stat Mech P10008) on BatchBench's neighbour graph.

Seurat reads one triangle of the directed graph, so its edges depend on the order of the cells. Here the seed
draws that order, and a file sorted by batch or population is treated like any other.
"""

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix, OutputKind
from scgrid.methods.cluster._seurat_graph import RESOLUTION, cell_graph, graph_cost, without_singletons
from scgrid.numerics.communities import as_igraph, louvain

KINDS: tuple[OutputKind, ...] = ("matrix", "embedding", "graph")
LIBRARIES: tuple[str, ...] = ("igraph",)
STARTS = 10

estimate = graph_cost


def cluster(values: Matrix, *, kind: OutputKind, populations: int, seed: int) -> Array:
    """The resolution, and not `populations`, decides the number of clusters."""
    graph = cell_graph(values, kind)
    order = np.random.default_rng(seed).permutation(graph.shape[0])
    labels = louvain(as_igraph(sparse.tril(graph[order][:, order], -1)), RESOLUTION, starts=STARTS, seed=seed)
    return without_singletons(labels[np.argsort(order)], graph)
