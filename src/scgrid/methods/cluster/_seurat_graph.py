"""The graph on which BatchBench runs Seurat's `FindClusters`, and that function's last step."""

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Cost, Matrix, OutputKind
from scgrid.numerics.neighbours import nearest, neighbour_graph
from scgrid.numerics.scaling import scaled_pcs
from scgrid.numerics.statistics import one_hot

DIMENSIONS = 10
NEIGHBOURS = 30
RESOLUTION = 0.8


def cell_graph(values: Matrix, kind: OutputKind) -> Matrix:
    """Unweighted edges from each cell to its nearest cells, itself among them. A graph is used as it is."""
    if kind == "graph":
        return values
    points = scaled_pcs(values, DIMENSIONS) if kind == "matrix" else values[:, :DIMENSIONS]
    return neighbour_graph(np.column_stack([np.arange(len(points)), nearest(points, NEIGHBOURS - 1).indices]))


def without_singletons(labels: Array, graph: Matrix) -> Array:
    """A cell alone in its cluster joins the cluster to which its mean edge weight is highest."""
    sizes = np.bincount(labels)
    alone, larger = np.flatnonzero(sizes[labels] == 1), np.flatnonzero(sizes > 1)
    if len(alone) and len(larger):
        means = one_hot(labels, len(sizes))[:, larger] @ sparse.diags_array(1 / sizes[larger])
        labels = labels.copy()
        labels[alone] = larger[(graph[alone] @ means).argmax(axis=1)]
    return np.unique(labels, return_inverse=True)[1]


def graph_cost(cells: int, columns: int) -> Cost:
    seconds = 2e-4 * cells + 1e-9 * cells**2 + 2e-8 * cells * columns
    return Cost(seconds, memory_mb=6e-3 * cells + 4e-6 * cells * columns)
