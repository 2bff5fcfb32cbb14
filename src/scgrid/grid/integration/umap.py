"""The task that gives an output's cells, or a sample of them, UMAP coordinates."""

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix
from scgrid.grid.execution.context import TaskContext
from scgrid.grid.integration.annotations import Annotations
from scgrid.grid.integration.spaces import read_space
from scgrid.numerics.neighbour_search import search
from scgrid.numerics.pca import fit_pca
from scgrid.numerics.sampling import sample_rows
from scgrid.numerics.umap import fuzzy_graph, layout
from scgrid.storage.selection import Selection

NEIGHBOURS = 29
"""BatchBench's 30, less the cell itself."""


def run(context: TaskContext, cells: str, size: int) -> None:
    table = Selection.load(context.store, cells).cells
    rows = sample_rows(len(table), size, Annotations.of(table).types)
    space = read_space(context, context.inputs[0])
    if space.coordinates is None:  # a sample of a graph would have hardly any edges
        graph = space.graph(NEIGHBOURS)
        graph = graph.maximum(graph.T)
        points = layout(graph, _leading_axes(_smoothed_noise(graph)))[rows]
    else:
        coordinates = space.coordinates[rows]
        points = layout(fuzzy_graph(search(coordinates, NEIGHBOURS)), _leading_axes(coordinates))
    context.write_table("umap", table.iloc[rows].assign(position=rows, x=points[:, 0], y=points[:, 1]))


def _leading_axes(values: Array) -> Array:
    return fit_pca(values, 2).project(values)


def _smoothed_noise(graph: Matrix) -> Array:
    """Random values averaged over neighbours again and again: a spectral start that needs no connected graph."""
    walk = sparse.diags_array(1 / np.maximum(graph.sum(axis=1), 1e-30)) @ graph
    values = np.random.default_rng(0).standard_normal((graph.shape[0], 8))
    for _ in range(40):
        values = (values + walk @ values) / 2
    return values
