"""Telling from the values whether they are counts, normalised or logged."""

import numpy as np

from scgrid.core.types import Array, Matrix, Scale

# log2(1 + a million) is just under 20, and no usual normalisation has a larger total.
LARGEST_LOG = 20.0
LARGEST_NATURAL_LOG = float(np.log1p(1e6)) + 0.01


def detect_scale(sample: Matrix) -> Scale | None:
    """The scale of a CSR block of cells, or None if it has negative values, as z-scored data does."""
    values = sample.data.astype(np.float64)
    if (values < 0).any():
        return None
    if (values == np.rint(values)).all():
        return "counts"
    if values.max() > LARGEST_LOG or _equal_totals(sample, values, 1e-4):
        return "linear"
    candidates: dict[Scale, Array] = {"log": np.expm1(values), "log2": np.exp2(values) - 1}
    for scale, unlogged in candidates.items():
        if _equal_totals(sample, unlogged, 1e-3) or _multiples_of_smallest(sample, unlogged):
            return scale
    return "log2" if values.max() > LARGEST_NATURAL_LOG else "log"


def _filled_rows(sample: Matrix) -> tuple[Array, Array]:
    lengths = np.diff(sample.indptr)
    return sample.indptr[:-1][lengths > 0], lengths[lengths > 0]


def _equal_totals(sample: Matrix, values: Array, tolerance: float) -> bool:
    totals = np.add.reduceat(values, _filled_rows(sample)[0])
    return len(totals) > 1 and bool(np.ptp(totals) <= tolerance * totals.mean())


def _multiples_of_smallest(sample: Matrix, values: Array) -> bool:
    """Whether the values look like counts divided by a size factor, whichever genes were dropped since."""
    starts, lengths = _filled_rows(sample)
    ratios = values / np.repeat(np.minimum.reduceat(values, starts), lengths)
    ratios = ratios[(ratios > 1.001) & (ratios < 20)]
    return len(ratios) > 0 and bool(np.mean(np.abs(ratios - np.rint(ratios)) < 0.02) > 0.8)
