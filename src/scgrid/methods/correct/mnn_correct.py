import numpy as np
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt
from scipy.special import logsumexp, softmax

from scgrid.core.types import Array, Cells, Cost, Matrix, Shape
from scgrid.methods.contract import Corrector
from scgrid.methods.correct._batches import batch_rows, in_input_order
from scgrid.methods.correct._mutual import MutualPairs, merge_steps
from scgrid.numerics.blocks import dense, row_slices
from scgrid.numerics.jit import kernel
from scgrid.numerics.pca import fit_pca
from scgrid.numerics.ranks import unit_rows
from scgrid.numerics.scaling import unit_cells
from scgrid.numerics.statistics import row_sums

QUANTILE_BINS = 256


class MnnCorrect(Corrector):
    """The original mutual nearest neighbours correction, in the space of the genes."""

    citation = "Haghverdi et al. 2018, Nat Biotechnol 36:421"
    implementation = "scgrid"
    deviations = ("Batches merge in the order of their names' code points, whatever the locale.",)
    output = "matrix"
    unit_length = True
    paper = Corrector.paper | {"k": 30, "svd_dimensions": 2}

    k: PositiveInt = 20
    sigma: PositiveFloat = 0.1
    svd_dimensions: NonNegativeInt = 0
    """How many leading axes of each side's paired cells count as biology, and are taken out of the correction."""

    def estimate(self, shape: Shape) -> Cost:
        largest = max(shape.batch_sizes.values())
        pairs = shape.cells**2 + sum(size**2 for size in shape.batch_sizes.values())
        return Cost(pairs * (1e-8 + 5e-11 * shape.genes), 300 + 1e-6 * shape.genes * (14 * shape.cells + 40 * largest))

    def correct(self, cells: Cells) -> Matrix:
        members = list(batch_rows(cells).values())
        order = np.concatenate(members)
        values = dense(unit_cells(cells.matrix[order].astype(np.float64)))
        for reference, batch in merge_steps(values, members):
            pairs = MutualPairs.between(reference, batch, self.k)
            moves = _smoothed(pairs.vectors(reference, batch), batch, pairs.paired, self.sigma)
            if self.svd_dimensions:
                for side in (reference[np.unique(pairs.partners.indices)], batch[pairs.paired]):
                    pca = fit_pca(side, self.svd_dimensions)
                    axes = pca.axes[:, pca.variances > 1e-20]
                    moves -= (moves @ axes) @ axes.T
            batch += _matched_in_spread(moves, reference, batch, self.sigma)
        return in_input_order(values, order)


def _smoothed(vectors: Array, batch: Array, paired: Array, sigma: float) -> Array:
    """Each cell's Gaussian-weighted mean of the paired cells' vectors, crowded cells counting less."""
    sources, norms = batch[paired], row_sums(batch, power=2)

    def log_kernel(rows: Array | slice) -> Array:
        return (2 * batch[rows] @ sources.T - norms[rows, None] - norms[paired]) / sigma

    parts = row_slices(len(paired), len(paired))
    log_densities = np.concatenate([logsumexp(log_kernel(paired[part]), axis=1) for part in parts])
    moves = np.empty_like(batch)
    for rows in row_slices(len(batch), len(paired)):
        moves[rows] = softmax(log_kernel(rows) - log_densities, axis=1) @ vectors
    return moves


def _matched_in_spread(moves: Array, reference: Array, batch: Array, sigma: float) -> Array:
    """The moves, lengthened until each cell has the same quantile along its move in the reference as in its batch."""
    directions, lengths = unit_rows(moves), np.linalg.norm(moves, axis=1)
    batch_norms, reference_norms = row_sums(batch, power=2), row_sums(reference, power=2)
    for rows in row_slices(len(batch), len(reference) + len(batch)):
        cells, own = np.arange(rows.stop - rows.start), np.arange(rows.start, rows.stop)
        both = np.vstack([batch[rows], directions[rows]])
        products, offsets = np.split(both @ batch.T, 2)
        positions = offsets[cells, own][:, None]
        offsets -= positions
        weights = _line_weights(products, offsets, batch_norms, sigma)
        shares = weights.sum(axis=1, where=offsets <= 1e-12) / weights.sum(axis=1)  # a copy of the cell ties with it
        products, offsets = np.split(both @ reference.T, 2)
        offsets -= positions
        targets = _weighted_quantiles(offsets, _line_weights(products, offsets, reference_norms, sigma), shares)
        lengths[rows] = np.maximum(lengths[rows], targets)
    directions *= lengths[:, None]
    return directions


def _line_weights(products: Array, offsets: Array, norms: Array, sigma: float) -> Array:
    """Gaussian weights by distance to each cell's line of movement, a row's largest being 1. Reuses `products`."""
    products *= 2
    products -= norms
    products += offsets**2
    products -= products.max(axis=1, keepdims=True)
    products /= sigma
    return np.exp(products, out=products)


@kernel("(f8[:, ::1], f8[:, ::1], f8[::1])")
def _weighted_quantiles(values: Array, weights: Array, shares: Array) -> Array:
    """Each row's first value at which the cumulative weight reaches its share. Only one bin of values is sorted."""
    quantiles = np.empty(len(values))
    for row, line in enumerate(values):
        low = line.min()
        bins = ((line - low) * ((QUANTILE_BINS - 1) / max(line.max() - low, 1e-300))).astype(np.int64)
        cumulative = np.cumsum(np.bincount(bins, weights[row]))
        wanted = min(shares[row], 1.0) * cumulative[-1]
        found = np.searchsorted(cumulative, wanted)
        reached = cumulative[found - 1] if found else 0.0
        members = np.flatnonzero(bins == found)
        for member in members[np.argsort(line[members])]:
            quantiles[row] = line[member]
            reached += weights[row, member]
            if reached >= wanted:
                break
    return quantiles
