import numpy as np

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Cells, Cost, Matrix, Shape
from scgrid.methods.contract import Corrector
from scgrid.methods.correct._rescaling import rescaled, rescaling_cost
from scgrid.numerics.statistics import moments

TOLERANCE = 1e-4
MOST_ITERATIONS = 1000


class Combat(Corrector):
    """Parametric ComBat: each batch's means and variances, shrunk across genes by empirical Bayes.

    As in sva, a gene that is constant within a batch is returned unchanged, and a batch of one cell limits the
    adjustment to means.
    """

    citation = "Johnson et al. 2007, Biostatistics 8:118"
    implementation = "scgrid"
    output = "matrix"

    def estimate(self, shape: Shape) -> Cost:
        return rescaling_cost(shape)

    def correct(self, cells: Cells) -> Matrix:
        codes = cells.coded_batches()[1]
        batches = moments(cells.matrix, codes)
        sizes, variances = batches.sizes, batches.variances()
        pooled = ((sizes - 1) * variances).sum(axis=0) / len(cells)
        usable = ((variances > 0) | (sizes == 1)).all(axis=0) & (pooled > 0)
        if usable.sum() < 2:
            raise Skip(f"{usable.sum()} genes vary within every batch, and ComBat's priors need 2 or more")
        centre, spread = batches.sums[:, usable].sum(axis=0) / len(cells), np.sqrt(pooled[usable])
        offsets, ratios = (batches.means[:, usable] - centre) / spread, variances[:, usable] / pooled[usable]
        factors, shifts = np.ones(variances.shape), np.zeros(variances.shape)
        for batch, size in enumerate(sizes[:, 0]):
            if sizes.min() == 1:
                offset, ratio = _shrunk_offsets(offsets[batch], 1, np.ones(1)), np.ones(1)
            else:
                offset, ratio = _posterior(offsets[batch], ratios[batch], size)
            factors[batch, usable] = 1 / np.sqrt(ratio)
            shifts[batch, usable] = centre - (centre + spread * offset) / np.sqrt(ratio)
        return rescaled(cells.matrix, codes, shifts, factors)


def _shrunk_offsets(offsets: Array, cells: int, ratios: Array) -> Array:
    evidence = cells * offsets.var(ddof=1)
    return (evidence * offsets + ratios * offsets.mean()) / (evidence + ratios)


def _posterior(offsets: Array, ratios: Array, cells: int) -> tuple[Array, Array]:
    """One batch's standardised means and variances under a normal and an inverse gamma prior."""
    mean = ratios.mean()
    strength = mean**2 / max(ratios.var(ddof=1), 1e-30)
    prior_shape, prior_scale = 2 + strength, mean * (1 + strength)
    current = np.array([offsets, ratios])
    for _ in range(MOST_ITERATIONS):
        previous, offset = current, _shrunk_offsets(offsets, cells, current[1])
        squares = (cells - 1) * ratios + cells * (offsets - offset) ** 2
        current = np.array([offset, (prior_scale + squares / 2) / (cells / 2 + prior_shape - 1)])
        # sva divides the change by the signed value, so negative means never delay the stop.
        if (np.abs(current - previous) <= TOLERANCE * previous)[previous > 0].all():
            break
    return current[0], current[1]
