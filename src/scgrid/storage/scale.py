"""Telling from the values whether they are counts, normalised or logged."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from scgrid.core.errors import InputError
from scgrid.core.types import Array, Matrix, Scale

FoundScale: TypeAlias = Scale | Literal["log10"]

# log2(1 + a million) is just under 20, and no usual normalisation has a larger total.
LARGEST_LOG = 20.0
LARGEST_NATURAL_LOG = float(np.log1p(1e6)) + 0.01
SAMPLED_CELLS = 1000
SCALE_NAMES: dict[Scale, str] = {
    "counts": "raw counts",
    "linear": "unlogged, but not raw counts",
    "log": "ln(1+x)",
    "log2": "log2(1+x)",
}
TO_NATURAL_LOG: dict[FoundScale, float] = {"log": 1.0, "log2": float(np.log(2)), "log10": float(np.log(10))}
_FRACTIONAL: tuple[FoundScale, ...] = ("linear", *TO_NATURAL_LOG)


@dataclass(frozen=True)
class Reading:
    scale: FoundScale
    is_guess: bool = False
    """Only the size of the values speaks for it."""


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
        self.whole = self.whole and is_whole(block.data)
        for row in range(-self._seen % self._step, block.shape[0], self._step):
            if len(values := block.data[block.indptr[row] : block.indptr[row + 1]]):
                self._sample.append(values.astype(np.float64))
        self._seen += block.shape[0]

    def reading(self, usual_log: Scale = "log") -> Reading:
        """`usual_log` is taken for logged values whose base does not show."""
        if self.whole:
            return Reading("linear" if self._is_rounded_cpm() else "counts")
        if self.largest > LARGEST_LOG:
            return Reading("linear")
        for scale in _FRACTIONAL:
            totals = self._totals(scale)
            # The sums of logs are alike too, so unlogged values must agree more closely.
            if len(totals) > 1 and np.ptp(totals) <= (1e-4 if scale == "linear" else 1e-2) * totals.mean():
                return Reading(scale)
        telling = [values for values in self._sample if np.ptp(values)]
        votes = Counter(scale for values in telling for scale in _FRACTIONAL if _multiples(values, scale))
        best = max(_FRACTIONAL, key=votes.__getitem__)
        if votes[best] >= max(3, len(telling) / 3):
            return Reading(best)
        return Reading("log2" if self.largest > LARGEST_NATURAL_LOG else usual_log, is_guess=True)

    def refuse_mixture(self) -> None:
        """Studies are often joined before one of them is normalised."""
        if self.whole:
            return
        votes = Counter(map(_cell_scale, self._sample))
        logged = sum(votes[scale] for scale in TO_NATURAL_LOG) + (0 if votes["linear"] else votes["small fractions"])
        unlogged = votes["counts"] + sum(values.max() > LARGEST_LOG and not is_whole(values) for values in self._sample)
        (first, most), (second, fewer) = Counter({scale: votes[scale] for scale in TO_NATURAL_LOG}).most_common(2)
        if min(logged, unlogged) >= max(5, 0.02 * len(self._sample)):
            found = f"{logged:,} look logged and {unlogged:,} do not"
        elif fewer >= max(5, 0.05 * len(self._sample)) and not votes["linear"]:
            found = f"{most:,} look like {first} and {fewer:,} like {second}"
        else:
            return
        raise InputError(
            f"its cells are on different scales: of {len(self._sample):,} sampled, {found}. "
            "Put them on one scale, or state it with --scale."
        )

    def _totals(self, scale: FoundScale) -> Array:
        return np.array([_unlogged(values, scale).sum() for values in self._sample])

    def _is_rounded_cpm(self) -> bool:
        """Counts that were thinned to a million would hit it exactly."""
        totals = self._totals("linear")
        return len(totals) > 1 and bool(np.ptp(totals) and np.allclose(totals, 1e6, rtol=0.02))


def is_whole(values: Array) -> bool:
    return bool((values == np.rint(values)).all())


def _cell_scale(values: Array) -> str:
    """Only what one cell shows beyond chance."""
    if is_whole(values):
        # log2(1 + x) of a few ones and threes is whole too.
        return "counts" if values.max() > LARGEST_LOG or len(np.unique(values)) > 3 else "unclear"
    if values.max() > LARGEST_LOG or _multiples(values, "linear") > 1:
        return "linear"
    fitting = [scale for scale in TO_NATURAL_LOG if _multiples(values, scale) > 1]
    if len(fitting) == 1:
        return fitting[0]
    return "small fractions" if np.mean(values == np.rint(values)) < 0.1 else "unclear"


def _unlogged(values: Array, scale: FoundScale) -> Array:
    return values if scale == "linear" else np.expm1(values * TO_NATURAL_LOG[scale])


def _multiples(values: Array, scale: FoundScale) -> int:
    """How many of a cell's next values are multiples of its smallest, or 0 if one is not.

    Counts divided by a size factor are, whichever genes were dropped since, and also after rounding to two decimals.
    """
    smallest, *others = _unlogged(np.unique(values)[:5], scale)
    ratios = np.array(others) / smallest
    ratios = ratios[ratios < 10]
    nearest = np.maximum(2, np.rint(ratios))
    return len(ratios) if (np.abs(ratios - nearest) < 0.012 * nearest).all() else 0
