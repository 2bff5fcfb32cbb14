import numpy as np
from pydantic import PositiveInt

from scgrid.core.types import Array, Cells, Cost, Matrix, Shape
from scgrid.methods.contract import Corrector
from scgrid.methods.correct._batches import batch_rows, in_input_order
from scgrid.methods.correct._mutual import MutualPairs, merge_steps
from scgrid.numerics.neighbours import nearest, neighbour_graph
from scgrid.numerics.pca import fit_pca, pca_cost
from scgrid.numerics.ranks import unit_rows
from scgrid.numerics.scaling import unit_cells
from scgrid.numerics.statistics import moments

BANDWIDTH_IN_MEDIANS = 3


class FastMnn(Corrector):
    """Mutual nearest neighbours in a PCA space to which every batch contributes equally."""

    citation = "Haghverdi et al. 2018, Nat Biotechnol 36:421"
    implementation = "scgrid"
    deviations = (
        "The PCA is exact; batchelor's is approximate by default.",
        "Batches merge in the order of their names' code points, whatever the locale.",
    )
    paper = Corrector.paper | {"k": 30, "pcs": 25}

    k: PositiveInt = 20
    pcs: PositiveInt = 50

    def estimate(self, shape: Shape) -> Cost:
        pca = pca_cost(shape)
        return Cost(pca.seconds + 2e-9 * shape.cells**2, pca.memory_mb + 40e-6 * shape.cells * (self.pcs + self.k))

    def correct(self, cells: Cells) -> Matrix:
        members = list(batch_rows(cells).values())
        order = np.concatenate(members)
        scores = self._balanced_pcs(cells)[order]
        directions: list[Array] = []
        for reference, batch in merge_steps(scores, members):
            for direction in directions:
                _flatten(batch, direction)
            pairs = MutualPairs.between(reference, batch, self.k)
            directions.append(unit_rows(pairs.vectors(reference, batch).mean(axis=0, keepdims=True))[0])
            _flatten(reference, directions[-1])
            _flatten(batch, directions[-1])
            batch += _tricube_weights(batch, pairs.paired, self.k) @ pairs.vectors(reference, batch)
        return in_input_order(scores, order)

    def _balanced_pcs(self, cells: Cells) -> Array:
        unit, codes = unit_cells(cells.matrix), cells.coded_batches()[1]
        batches = moments(unit, codes)
        pca = fit_pca(unit, self.pcs, centre=batches.means.mean(axis=0), weights=1 / batches.sizes[codes, 0])
        return pca.project(unit)


def _flatten(points: Array, direction: Array) -> None:
    """Remove the points' variation along a unit vector, in place."""
    positions = points @ direction
    points -= np.outer(positions - positions.mean(), direction)


def _tricube_weights(batch: Array, paired: Array, k: int) -> Matrix:
    """Cells x paired cells: each row weighs the nearest paired cells and sums to 1."""
    indices = nearest(batch[paired], k, batch).indices
    # From differences, so that copies of a cell are at exactly 0 and within the smallest bandwidth.
    distances = np.column_stack([np.linalg.norm(batch - batch[paired[column]], axis=1) for column in indices.T])
    bandwidths = np.maximum(BANDWIDTH_IN_MEDIANS * distances[:, [(indices.shape[1] - 1) // 2]], 1e-8)
    weights = (1 - np.minimum(distances / bandwidths, 1) ** 3) ** 3
    graph = neighbour_graph(indices, len(paired))
    graph.data = (weights / weights.sum(axis=1, keepdims=True)).ravel()
    return graph
