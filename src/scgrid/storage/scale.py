"""Telling from the values whether they are counts, normalised or logged."""

from collections import Counter

import numpy as np

from scgrid.core.errors import InputError
from scgrid.core.types import Array, Matrix, Scale

# log2(1 + a million) is just under 20, and no usual normalisation has a larger total.
LARGEST_LOG = 20.0
LARGEST_NATURAL_LOG = float(np.log1p(1e6)) + 0.01
SAMPLED_CELLS = 1000
SCALE_NAMES: dict[Scale, str] = {
    "counts": "raw counts",
    "linear": "unlogged, but not whole counts",
    "log": "ln(1+x)",
    "log2": "log2(1+x)",
}


class ScaleEvidence:
    """Sees every value, and keeps evenly spaced cells, so that the answer does not depend on the blocks."""

    def __init__(self, cells: int) -> None:
        self.largest = 0.0
        self.whole = True
        self._step = max(1, cells // SAMPLED_CELLS)
        self._seen = 0
        self._sample: list[Array] = []

    def add(self, block: Matrix) -> None:
        """The next CSR rows, which hold positive values only."""
        self.largest = max(self.largest, float(block.data.max(initial=0)))
        self.whole = self.whole and bool((block.data == np.rint(block.data)).all())
        for row in range(-self._seen % self._step, block.shape[0], self._step):
            if len(values := block.data[block.indptr[row] : block.indptr[row + 1]]):
                self._sample.append(values.astype(np.float64))
        self._seen += block.shape[0]

    def scale(self, usual_log: Scale = "log") -> Scale:
        """`usual_log` is taken for logged values whose base does not show."""
        if self.whole:
            return "counts"
        votes = Counter(map(_cell_scale, self._sample))
        self._refuse_mixture(votes)
        if self.largest > LARGEST_LOG or self._equal_totals("linear", 1e-4):
            return "linear"
        for scale in ("log", "log2"):
            if self._equal_totals(scale, 1e-3):
                return scale
        votes["linear"] += votes.pop("counts", 0)
        best = max(("log", "log2", "linear"), key=votes.__getitem__)
        if 4 * votes[best] > len(self._sample):
            return best  # type: ignore[return-value]
        return "log2" if self.largest > LARGEST_NATURAL_LOG else usual_log

    def _equal_totals(self, scale: str, tolerance: float) -> bool:
        totals = np.array([_unlogged(values, scale).sum() for values in self._sample])
        return len(totals) > 1 and bool(np.ptp(totals) <= tolerance * totals.mean())

    def _refuse_mixture(self, votes: Counter[str]) -> None:
        """Studies are often joined before one of them is normalised."""
        logged = votes["log"] + votes["log2"]
        if not votes["linear"]:
            logged += votes["small fractions"]
        unlogged = votes["counts"] + sum(
            values.max() > LARGEST_LOG and not _is_whole(values) for values in self._sample
        )
        if min(logged, unlogged) >= max(5, 0.02 * len(self._sample)):
            raise InputError(
                f"its cells are on different scales: of {len(self._sample):,} sampled, {logged:,} look logged and "
                f"{unlogged:,} do not. Put them on one scale, or state it with --scale."
            )


def _cell_scale(values: Array) -> str:
    if _is_whole(values):
        # log2(1 + x) of a few ones and threes is whole too.
        return "counts" if values.max() > LARGEST_LOG or len(np.unique(values)) > 3 else "unclear"
    if values.max() > LARGEST_LOG or _multiples_of_smallest(values):
        return "linear"
    fitting = [scale for scale in ("log", "log2") if _multiples_of_smallest(_unlogged(values, scale))]
    if len(fitting) == 1:
        return fitting[0]
    return "small fractions" if np.mean(values == np.rint(values)) < 0.1 else "unclear"


def _is_whole(values: Array) -> bool:
    return bool((values == np.rint(values)).all())


def _unlogged(values: Array, scale: str) -> Array:
    return values if scale == "linear" else np.expm1(values * (np.log(2) if scale == "log2" else 1))


def _multiples_of_smallest(values: Array) -> bool:
    """Whether a cell's values look like counts divided by a size factor, whichever genes were dropped since."""
    ratios = np.unique(values) / values.min()
    ratios = ratios[(ratios > 1.1) & (ratios < 20)]
    return len(ratios) > 1 and bool(np.mean(np.abs(ratios - np.rint(ratios)) < 0.02) > 0.8)
