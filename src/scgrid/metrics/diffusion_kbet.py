"""kBET per cell type in a diffusion map, as scib-metrics 0.5.10 defines it."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh

from scgrid.core.types import Array, Matrix
from scgrid.metrics.kbet import acceptance, neighbourhood_size
from scgrid.numerics.neighbours import nearest
from scgrid.numerics.sampling import group_rows, sample_rows

COMPONENTS, SMALLEST_TYPE, LEAST_CONNECTED = 100, 10, 0.75
DENSE_CELLS = 600
TESTED_CELLS = 10_000
"""Of a larger type, a sample is tested. The map still needs all cells: in a sample's map far more cells pass."""


def diffusion_kbet(graph: Matrix, types: Array, batches: Array) -> float:
    """The mean acceptance rate of the types that have two batches: from 0 to 1, higher is better mixed."""
    scores = [
        _type_score(graph[rows][:, rows], batches[rows])
        for rows in group_rows(types)
        if len(rows) >= SMALLEST_TYPE and np.ptp(batches[rows])
    ]
    return float(np.mean(scores)) if scores else np.nan


def _type_score(graph: Matrix, batches: Array) -> float:
    k = neighbourhood_size(np.bincount(batches))
    count, parts = connected_components(graph, directed=False)
    if count > 1:
        large = np.flatnonzero(np.bincount(parts)[parts] >= 3 * k)
        if len(large) < LEAST_CONNECTED * len(parts):
            return 0.0
        graph, batches = graph[large][:, large], batches[large]
    coordinates = _diffusion_map(graph)
    # As in scib-metrics, a cell counts among its own neighbours.
    tested = sample_rows(len(batches), TESTED_CELLS)
    indices = nearest(coordinates, k + 1, coordinates[tested], dtype=np.float32).indices.astype(np.int32)
    return acceptance(indices, np.arange(len(tested)), batches, np.bincount(batches), k=k + 1)


def _diffusion_map(graph: Matrix) -> Array:
    """Eigenvectors of the density-normalised transitions, weighted as if summed over all numbers of steps."""
    transitions = graph.astype(np.float64)
    for power in (-1, -0.5):
        scaling = sparse.diags_array(transitions.sum(axis=1) ** power)
        transitions = scaling @ transitions @ scaling
    cells = graph.shape[0]
    if cells <= DENSE_CELLS:
        values, vectors = np.linalg.eigh(transitions.toarray())
        largest = np.argsort(-np.abs(values))[: min(COMPONENTS, cells - 1)]
        values, vectors = values[largest], vectors[:, largest]
    else:
        start = np.random.default_rng(0).standard_normal(cells, np.float32)
        vectors = eigsh(transitions.astype(np.float32), COMPONENTS, v0=start, tol=1e-2, rng=0)[1].astype(np.float64)
        # The weights divide by 1 - eigenvalue, which single precision cannot tell from 0.
        values = np.einsum("ij,ij->j", vectors, transitions @ vectors) / np.einsum("ij,ij->j", vectors, vectors)
    stationary = values > 1 - 1e-7
    return (vectors * values / np.where(stationary, 1, 1 - values)).astype(np.float32)
