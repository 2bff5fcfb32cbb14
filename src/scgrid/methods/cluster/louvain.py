"""Louvain (Blondel et al. 2008, J Stat Mech P10008) on BatchBench's neighbour graph.

Seurat reads one triangle of the directed graph, which makes the edges depend on the order of the cells.
Here both directions count, which is that graph averaged over all orders.
"""

from scipy import sparse

from scgrid.core.types import Array, Matrix, OutputKind
from scgrid.methods.cluster._seurat_graph import RESOLUTION, cell_graph, graph_cost, without_singletons
from scgrid.numerics.communities import as_igraph, louvain

KINDS: tuple[OutputKind, ...] = ("matrix", "embedding", "graph")
QUADRATIC = False
LIBRARIES: tuple[str, ...] = ("igraph",)
STARTS = 10

estimate = graph_cost


def cluster(values: Matrix, *, kind: OutputKind, populations: int, seed: int) -> Array:
    """The resolution, and not `populations`, decides the number of clusters."""
    graph = cell_graph(values, kind)
    without_loops = graph - sparse.diags_array(graph.diagonal())
    return without_singletons(louvain(as_igraph(without_loops), RESOLUTION, starts=STARTS, seed=seed), graph)
