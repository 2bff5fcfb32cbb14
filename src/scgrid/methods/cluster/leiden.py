"""Leiden (Traag et al. 2019, Sci Rep 9:5233) as BatchBench runs it: on the directed neighbour graph."""

from scgrid.core.types import Array, Matrix, OutputKind
from scgrid.methods.cluster._seurat_graph import RESOLUTION, cell_graph, graph_cost, without_singletons
from scgrid.numerics.communities import as_igraph, leiden

KINDS: tuple[OutputKind, ...] = ("matrix", "embedding", "graph")
LIBRARIES: tuple[str, ...] = ("igraph",)
ITERATIONS = 10

estimate = graph_cost


def cluster(values: Matrix, *, kind: OutputKind, populations: int, seed: int) -> Array:
    """The resolution, and not `populations`, decides the number of clusters."""
    graph = cell_graph(values, kind)
    labels = leiden(as_igraph(graph, directed=True), RESOLUTION, iterations=ITERATIONS, seed=seed)
    return without_singletons(labels, graph)
