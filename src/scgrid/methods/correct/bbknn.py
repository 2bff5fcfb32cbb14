from typing import Literal

import numpy as np
from pydantic import PositiveInt
from scipy import sparse

from scgrid.core.types import Array, Cells, Cost, Matrix, Shape
from scgrid.methods.contract import Corrector
from scgrid.methods.correct._batches import batch_rows
from scgrid.numerics.annoy_search import annoy_neighbours
from scgrid.numerics.jit import kernel
from scgrid.numerics.neighbours import nearest
from scgrid.numerics.pca import fit_pca, pca_cost
from scgrid.numerics.ranks import unit_rows

EDGES_PER_NEIGHBOUR = 10
"""A cell keeps this many times as many edges as it has neighbours."""
# Where annoy overtakes the exact search, whose time grows with the size of the batches.
EXACT_BATCH_SIZE = 20_000


class Bbknn(Corrector):
    """A graph in which each cell takes its nearest neighbours from every batch, with UMAP's weights."""

    citation = "Polański et al. 2020, Bioinformatics 36:964"
    implementation = "scgrid"
    deviations = (
        "It is a faster form of the `bbknn` package's algorithm, and does not call that package.",
        "By default batches of up to 20,000 cells are searched exactly, where the package uses annoy.",
    )
    libraries = ("annoy",)
    output = "graph"
    smallest_batch = 3
    mixes_by_construction = True
    paper = Corrector.paper | {"k": 10, "pcs": 25, "metric": "angular", "search": "annoy"}

    k: PositiveInt = 3
    """Neighbours in each batch. A cell counts as its own neighbour."""
    pcs: PositiveInt = 50
    metric: Literal["euclidean", "angular"] = "euclidean"
    search: Literal["auto", "exact", "annoy"] = "auto"

    def fewest_cells(self) -> int:
        return self.k

    def estimate(self, shape: Shape) -> Cost:
        pca, edges = pca_cost(shape), shape.cells * self.k * len(shape.batch_sizes)
        query = sum(1.5e-9 * size if self._is_exact(size) else 1.5e-5 for size in shape.batch_sizes.values())
        return Cost(pca.seconds + shape.cells * query + 3e-7 * edges, pca.memory_mb + 40e-6 * edges)

    def correct(self, cells: Cells) -> Matrix:
        return self.connectivities(fit_pca(cells.matrix, self.pcs).project(cells.matrix), cells)

    def connectivities(self, pcs: Array, cells: Cells) -> Matrix:
        """The symmetric graph of these cells, from their PCs."""
        pcs = np.ascontiguousarray(pcs, np.float64)
        points = unit_rows(pcs) if self.metric == "angular" else pcs
        members = batch_rows(cells).values()
        indices: Array = np.empty((len(pcs), len(members), self.k), np.int32)
        for batch, rows in enumerate(members):
            if self._is_exact(len(rows)):
                indices[:, batch] = rows[nearest(points[rows], self.k, points).indices]
            else:
                indices[:, batch] = rows[annoy_neighbours(pcs[rows], self.k, pcs, self.metric)]
        indices = indices.reshape(len(pcs), -1)
        indices.sort(axis=1)
        graph = _fuzzy_union(indices, _umap_weights(points, indices))
        _trim(graph.data, graph.indices, graph.indptr, EDGES_PER_NEIGHBOUR * indices.shape[1])
        graph.eliminate_zeros()
        return graph

    def _is_exact(self, batch_size: int) -> bool:
        return self.search == "exact" or (self.search == "auto" and batch_size <= EXACT_BATCH_SIZE)


@kernel("(f8[:, ::1], i4[:, ::1])", fastmath=True)
def _umap_weights(points: Array, indices: Array) -> Array:
    """exp(-(distance - nearest distance above 0) / width), with UMAP's width; 0 for the cell itself."""
    weights, k = np.zeros(indices.shape, np.float32), indices.shape[1]
    for row, neighbours in enumerate(indices):
        distances = np.zeros(k)
        for slot, other in enumerate(neighbours):
            for column in range(points.shape[1]):
                distances[slot] += (points[row, column] - points[other, column]) ** 2
        distances = np.sqrt(distances)
        apart = distances[distances > 0]
        beyond = np.maximum(distances - (apart.min() if len(apart) else 0.0), 0)
        # Without the closest neighbour, which weighs 1, the weights must sum to log2(k). The sum is convex
        # in the rate, so Newton's steps from 0 rise to the solution, or pass UMAP's limit if there is none.
        rate, limit = 0.0, 1000 / max(distances.mean(), 1e-300)
        for _ in range(100):
            excess, slope = -1 - np.log2(k), 1e-300
            for distance in beyond:
                weight = np.exp(-rate * distance)
                excess, slope = excess + weight, slope + weight * distance
            if excess < 1e-6 or rate == limit:
                break
            rate = min(rate + excess / slope, limit)
        weights[row] = np.exp(-rate * beyond) * (neighbours != row)
    return weights


def _fuzzy_union(indices: Array, weights: Array) -> Matrix:
    """a + b - ab of an edge's two directions, as one sparse sum of ln(1 - weight). Reuses `weights`."""
    cells, k = indices.shape
    with np.errstate(divide="ignore"):
        np.log1p(np.negative(weights, out=weights), out=weights)
    starts = np.arange(cells + 1, dtype=sparse.get_index_dtype(maxval=indices.size)) * k
    directed = sparse.csr_array((weights.ravel(), indices.ravel(), starts), shape=(cells, cells))
    graph = directed + directed.T
    np.negative(np.expm1(graph.data, out=graph.data), out=graph.data)
    return graph


@kernel("(f4[::1], i4[::1], i4[::1], i8)")
def _trim(weights: Array, columns: Array, starts: Array, most: int) -> None:
    """Set to 0 the edges that are weaker than the `most` strongest of either end."""
    floors = np.zeros(len(starts) - 1, np.float32)
    for row in range(len(floors)):
        if starts[row + 1] - starts[row] > most:
            floors[row] = np.sort(weights[starts[row] : starts[row + 1]])[-most]
    for row in range(len(floors)):
        for entry in range(starts[row], starts[row + 1]):
            if weights[entry] < max(floors[row], floors[columns[entry]]):
                weights[entry] = 0
