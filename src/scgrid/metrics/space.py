"""A corrector's output as the metrics see it: each cell's neighbours, found once, and its coordinates."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix
from scgrid.numerics.jit import kernel
from scgrid.numerics.neighbour_search import EXACT_CELLS, search
from scgrid.numerics.sampling import group_rows, sample_rows

NEIGHBOURS = 89
"""scib-metrics' 90, less the cell itself."""
ABSENT = -1
"""Fills a list that has too few neighbours, and codes a cell that is left out."""


@dataclass(frozen=True)
class Space:
    indices: Array
    """Cells x neighbours, nearest first, the cell itself excluded."""
    weights: Array
    """LISI's weights, or those of a graph's edges."""
    distances: Array | None = None
    coordinates: Array | None = None
    """A graph has neither distances nor coordinates."""

    def __len__(self) -> int:
        return len(self.indices)

    @classmethod
    def of_coordinates(cls, coordinates: Array, *, exact_cells: int = EXACT_CELLS) -> Self:
        found = search(coordinates, NEIGHBOURS, exact_cells=exact_cells)
        return cls(found.indices, _perplexity_weights(found.distances), found.distances, coordinates)

    @classmethod
    def of_graph(cls, graph: Matrix) -> Self:
        """Each cell's strongest edges."""
        indices = np.full((graph.shape[0], NEIGHBOURS), ABSENT, np.int32)
        weights = np.zeros(indices.shape, np.float32)
        tie_breaks = np.random.default_rng(0).random(len(indices))
        for cell in range(len(indices)):
            span = slice(graph.indptr[cell], graph.indptr[cell + 1])
            others, strengths = graph.indices[span], graph.data[span]
            order = np.lexsort((tie_breaks[others], -strengths))
            order = order[(strengths[order] > 0) & (others[order] != cell)][:NEIGHBOURS]
            indices[cell, : len(order)], weights[cell, : len(order)] = others[order], strengths[order]
        return cls(indices, weights)

    def sample(self, types: Array, size: int = EXACT_CELLS) -> tuple[Array, "Space"]:
        """The rows for the metrics whose cost outgrows the cells, and their own space. A graph stays whole."""
        if self.coordinates is None or len(self) <= size:
            return np.arange(len(self)), self
        rows = sample_rows(len(self), size, types)
        return rows, Space.of_coordinates(self.coordinates[rows], exact_cells=len(rows))

    def within(self, types: Array, *, exact_cells: int = EXACT_CELLS) -> "Space":
        """Each cell's neighbours among the cells of its type. Only lists that hold another type are redone."""
        foreign = types.astype(np.int32)[self.indices] != types[:, None]
        indices, weights = np.where(foreign, np.int32(ABSENT), self.indices), self.weights.copy()
        if self.coordinates is not None:
            for members in group_rows(types):
                redone = np.flatnonzero(foreign[members].any(axis=1))
                if len(redone) and len(members) > 1:
                    found = search(self.coordinates[members], indices.shape[1], redone, exact_cells=exact_cells)
                    rows, k = members[redone], found.indices.shape[1]
                    indices[rows] = ABSENT
                    indices[rows, :k], weights[rows, :k] = members[found.indices], _perplexity_weights(found.distances)
        return Space(indices, weights)

    def graph(self, k: int, kept: Array | None = None) -> Matrix:
        """The directed, weighted graph of each cell's first `k` neighbours, among the cells of a mask."""
        kept = np.ones(len(self), bool) if kept is None else kept
        positions = np.where(kept, np.cumsum(kept) - 1, ABSENT)
        edges = _first_edges(self.indices, self.weights, positions, min(k, self.indices.shape[1]))
        return sparse.csr_array(edges, shape=(kept.sum(),) * 2)

    def local(self, k: int) -> int:
        """How many neighbours to use where `k` is usual: a method that returns a graph has chosen its own."""
        return NEIGHBOURS if self.coordinates is None else k


@kernel("(i4[:, ::1], f4[:, ::1], i8[::1], i8)")
def _first_edges(indices: Array, weights: Array, positions: Array, k: int) -> tuple[Array, Array, Array]:
    cells = np.flatnonzero(positions != ABSENT)
    values, columns = np.empty(len(cells) * k, np.float32), np.empty(len(cells) * k, np.int32)
    starts, filled = np.zeros(len(cells) + 1, np.int32), 0
    for row, cell in enumerate(cells):
        for slot, other in enumerate(indices[cell]):
            if other != ABSENT and positions[other] != ABSENT:
                # An edge whose weight has underflowed is still an edge.
                values[filled], columns[filled] = max(weights[cell, slot], 1e-30), positions[other]
                filled += 1
                if filled - starts[row] == k:
                    break
        starts[row + 1] = filled
    return values[:filled], columns[:filled], starts


@kernel("(f4[:, ::1],)")
def _perplexity_weights(distances: Array) -> Array:
    """exp(-beta x distance), summing to 1, with the beta at which a third of the cells count in effect."""
    k = distances.shape[1]
    target = np.log(max((k + 1) // 3, 1))
    weights = np.empty(distances.shape, np.float32)
    for cell, row in enumerate(distances):
        beta = 3 / max(row.mean() - row[0], 1e-30)
        for _ in range(50):
            total = first = second = 0.0
            for slot in range(k):
                scaled = beta * max(row[slot] - row[0], 0)
                weights[cell, slot] = weight = np.exp(-scaled)
                total, first, second = total + weight, first + weight * scaled, second + weight * scaled * scaled
            excess, slope = np.log(total) + first / total - target, second / total - (first / total) ** 2
            if abs(excess) < 1e-5 or slope < 1e-12:
                break
            beta *= np.exp(min(max(excess / slope, -0.7), 0.7))  # Newton's step in log beta
        weights[cell] /= total
    return weights
