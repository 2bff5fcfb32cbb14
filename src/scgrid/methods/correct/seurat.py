from collections.abc import Iterator
from itertools import combinations
from typing import Literal

import numpy as np
from pydantic import PositiveInt
from scipy import sparse
from scipy.cluster.hierarchy import complete

from scgrid.core.errors import Skip, listing
from scgrid.core.types import Array, Cells, Cost, Matrix, Shape
from scgrid.methods.contract import Corrector
from scgrid.methods.correct._batches import batch_rows
from scgrid.methods.correct._seurat_anchors import SCORE_NEIGHBOURS, ScaledBatch, find_anchors
from scgrid.methods.correct._seurat_genes import anchor_genes
from scgrid.numerics.blocks import dense, row_slices
from scgrid.numerics.neighbours import nearest
from scgrid.numerics.scaling import scaled_pcs
from scgrid.numerics.statistics import one_hot


class Seurat(Corrector):
    """Seurat 3's integration: CCA anchors between all batches, which then merge along a tree.

    Batches are taken in the order in which they first appear.
    """

    citation = "Stuart et al. 2019, Cell 177:1888"
    implementation = "scgrid"
    deviations = (
        "The SVDs are exact; Seurat's are approximate.",
        "A cell whose nearest anchors all weigh 0 takes their plain mean, where Seurat divides by zero.",
        "Above 2,000 genes, the variance trend that picks anchor genes is a loess fit with other knots than R's.",
    )
    output = "matrix"
    smallest_batch = SCORE_NEIGHBOURS + 1
    paper = Corrector.paper | {"k_filter_limit": "smallest_batch"}

    dimensions: PositiveInt = 30
    k_anchor: PositiveInt = 5
    k_filter: PositiveInt = 200
    k_filter_limit: Literal["none", "smallest_batch"] = "none"
    """BatchBench lowers `k_filter` to the size of the smallest batch, for every pair."""
    k_weight: PositiveInt = 100

    def fewest_cells(self) -> int:
        return max(self.smallest_batch, self.dimensions + 1)

    def estimate(self, shape: Shape) -> Cost:
        batches, largest = len(shape.batch_sizes), max(shape.batch_sizes.values())
        pairs = (batches - 1) * shape.cells * (2e-5 + 2e-8 * shape.genes + 6e-9 * largest)
        memory = 1e-6 * (shape.genes * (16 * shape.cells + 24 * largest) + 60 * batches * shape.cells)
        return Cost(pairs + 1e-7 * shape.cells * shape.genes + 3e-9 * shape.cells**2, 200 + memory)

    def correct(self, cells: Cells) -> Matrix:
        members = dict(sorted(batch_rows(cells).items(), key=lambda batch: batch[1][0]))
        genes = anchor_genes(cells.matrix, list(members.values()))
        pairs = self.anchors(cells.matrix[:, genes], members)
        values = dense(cells.matrix.copy())
        for reference, query in _merges(members, pairs):
            found = _anchors_between(pairs, reference, query)
            if len(found[0]) <= self.k_weight:
                raise Skip(
                    f"only {len(found[0])} anchors join {listing(query)} to {listing(reference)}, "
                    f"and more than k_weight ({self.k_weight}) are needed"
                )
            reference_rows, query_rows = (
                np.concatenate([members[name] for name in side]) for side in (reference, query)
            )
            rows = np.concatenate([query_rows, reference_rows])
            pcs = scaled_pcs(
                values[rows] if len(genes) == values.shape[1] else values[np.ix_(rows, genes)], self.dimensions
            )
            values[query_rows] += self._moves(values, query_rows, pcs[: len(query_rows)], *found)
        return values

    def anchors(self, matrix: Matrix, members: dict[str, Array]) -> dict[tuple[str, str], Array]:
        """The anchors of every pair of batches."""
        k_filter = self.k_filter
        if self.k_filter_limit == "smallest_batch":
            k_filter = min(k_filter, *map(len, members.values()))
        batches = [ScaledBatch.of(name, rows, matrix[rows]) for name, rows in members.items()]
        return {
            (first.name, second.name): find_anchors(
                first, second, dimensions=self.dimensions, k_anchor=self.k_anchor, k_filter=k_filter
            )
            for first, second in combinations(batches, 2)
        }

    def _moves(self, values: Array, rows: Array, pcs: Array, targets: Array, sources: Array, scores: Array) -> Array:
        """For the query's rows, the weighted mean of the nearest anchors' vectors. `sources` must be sorted."""
        anchored, starts, counts = np.unique(sources, return_index=True, return_counts=True)
        position = np.empty(len(values), np.int64)
        position[rows] = np.arange(len(rows))
        anchored_pcs, slots = pcs[position[anchored]], self.k_weight + 1
        vectors = one_hot(targets, len(values), np.float32) - one_hot(sources, len(values), np.float32)
        moves = np.empty((len(rows), values.shape[1]), np.float32)
        for part in row_slices(len(rows), 4 * slots):
            near = nearest(anchored_pcs, slots, pcs[part])
            # Seurat searches a list that repeats a cell for each of its anchors.
            repeats = counts[near.indices]
            repeats = np.clip(slots - (repeats.cumsum(axis=1) - repeats), 0, repeats).ravel()
            within = np.arange(repeats.sum()) - np.repeat(repeats.cumsum() - repeats, repeats)
            anchors = (np.repeat(starts[near.indices], repeats) + within).reshape(-1, slots)
            weights = _weights(np.repeat(near.distances, repeats).reshape(-1, slots), sources[anchors], scores[anchors])
            entries = (weights.ravel(), anchors.ravel(), np.arange(len(anchors) + 1) * slots)
            moves[part] = (sparse.csr_array(entries, shape=(len(anchors), len(sources))) @ vectors) @ values
        return moves


def _weights(distances: Array, sources: Array, scores: Array) -> Array:
    """Rows that sum to 1. The nearest entry is discarded, so its cell counts only if it has a second anchor."""
    closeness = 1 - distances / np.maximum(distances[:, -1:], 1e-300)
    weights = -np.expm1(-closeness * scores / 2)
    weights[sources[:, 0] != sources[:, 1], 0] = 0
    weights[weights.sum(axis=1) == 0] = 1
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _merges(members: dict[str, Array], pairs: dict[tuple[str, str], Array]) -> Iterator[list[list[str]]]:
    """The batches of the reference and of the query at each merge, those with most anchors for their size first."""
    distances = [min(len(members[name]) for name in pair) / max(len(found), 1e-9) for pair, found in pairs.items()]
    groups = [[name] for name in members]
    for first, second in complete(distances)[:, :2].astype(int) if distances else ():
        sides = sorted((groups[first], groups[second]), key=lambda side: -sum(len(members[name]) for name in side))
        groups.append(sides[0] + sides[1])
        yield sides


def _anchors_between(pairs: dict[tuple[str, str], Array], reference: list[str], query: list[str]) -> list[Array]:
    """The reference rows, query rows and scores of the anchors between two sides, sorted by query row."""
    columns = [
        [pairs[pair][field] for field in fields]
        for one in reference
        for other in query
        for pair, fields in (((one, other), ("first", "second", "score")), ((other, one), ("second", "first", "score")))
        if pair in pairs
    ]
    targets, sources, scores = map(np.concatenate, zip(*columns, strict=True))
    order = np.argsort(sources, kind="stable")
    return [targets[order], sources[order], scores[order]]
