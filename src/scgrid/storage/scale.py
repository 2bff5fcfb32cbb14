"""Telling from the values whether they are counts, normalised, logged or otherwise transformed."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from scgrid.core.errors import InputError
from scgrid.core.types import Array, Matrix, Scale

FoundScale: TypeAlias = Scale | Literal["log10", "sqrt", "arcsinh"]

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
CONVERTED: dict[FoundScale, str] = {"log10": "log10(1+x)", "sqrt": "square roots", "arcsinh": "arcsinh"}
"""No method takes these, so they are `converted` when they are read."""
_FRACTIONAL: tuple[FoundScale, ...] = ("linear", *TO_NATURAL_LOG)
_UNUSUAL: tuple[FoundScale, ...] = ("sqrt", "arcsinh")
_LOWEST = 5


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
        self._has_zeros = False
        self._step = max(1, cells // SAMPLED_CELLS)
        self._seen = 0
        self._sample: list[Array] = []

    def add(self, block: Matrix) -> None:
        """The next CSR rows, which hold positive values only."""
        self.largest = max(self.largest, float(block.data.max(initial=0)))
        self.whole = self.whole and is_whole(block.data)
        self._has_zeros = self._has_zeros or block.nnz < block.shape[0] * block.shape[1]
        for row in range(-self._seen % self._step, block.shape[0], self._step):
            if len(values := block.data[block.indptr[row] : block.indptr[row + 1]]):
                self._sample.append(values.astype(np.float64))
        self._seen += block.shape[0]

    def reading(self, usual_log: Scale = "log") -> Reading:
        """`usual_log` is taken for logged values whose base does not show."""
        if self.whole:
            return Reading("linear" if self._is_rounded_cpm() else "counts")
        votes = {scale: int(np.count_nonzero(found)) for scale, found in self._multiples.items()}
        best, unusual = (max(scales, key=votes.__getitem__) for scales in (_FRACTIONAL, _UNUSUAL))
        enough = max(3, int(np.count_nonzero(self._lowest[:, 1] > 0)) / 3)
        # The arcsinh of a large value is nearly a log, so the usual reading gets the benefit of the doubt.
        if votes[unusual] >= max(enough, 2 * votes[best]) and (unusual == "sqrt" or self.largest <= LARGEST_LOG):
            return Reading(unusual)
        if self.largest > LARGEST_LOG:
            return Reading("linear")
        spreads = {scale: self._spread(scale) for scale in _FRACTIONAL}
        if self._spread("arcsinh") < min(1e-5, min(spreads.values()) / 100):
            return Reading("arcsinh")
        for scale, spread in spreads.items():
            # The sums of logs are alike too, so unlogged values must agree more closely.
            if spread <= (1e-4 if scale == "linear" else 1e-2):
                return Reading(scale)
        if votes[best] >= enough:
            return Reading(best)
        return Reading("log2" if self.largest > LARGEST_NATURAL_LOG else usual_log, is_guess=True)

    def has_equal_lengths(self) -> bool:
        """As square roots of normalised values have, and cells scaled to unit length. Scaled counts aside."""
        if self.whole or 3 * np.count_nonzero(self._multiples["linear"]) >= len(self._sample):
            return False
        return self._spread("sqrt") < 1e-3 < self._spread("linear")

    def doubt(self) -> str | None:
        """What speaks for a transformation that cannot be undone."""
        if not self._sample or (self._has_zeros and not (self.whole and self.largest <= LARGEST_LOG)):
            return None
        values, times = np.unique(np.concatenate(self._sample), return_counts=True)
        if not self._has_zeros:
            is_floor = times[0] > times.sum() / 5
            return f"none is zero and many are {values[0]:.3g}, as after adding a constant" if is_floor else None
        if self.largest == 1:
            return "all are 0 or 1"
        is_rounded = times.sum() > 1000 and times[values == 1].sum() < times.max() / 10
        return "they are small and hardly any is 1, as with rounded logs" if is_rounded else None

    def refuse_mixture(self) -> None:
        """Studies are often joined before one of them is normalised."""
        if self.whole:
            return
        votes = Counter(map(self._cell_scale, range(len(self._sample))))
        logged = sum(votes[scale] for scale in TO_NATURAL_LOG) + (0 if votes["linear"] else votes["small fractions"])
        unlogged = votes["counts"] + sum(values.max() > LARGEST_LOG and not is_whole(values) for values in self._sample)
        (first, most), (second, fewer) = Counter({scale: votes[scale] for scale in TO_NATURAL_LOG}).most_common(2)
        unusual = max(_UNUSUAL, key=votes.__getitem__)
        shows_usual = np.any([self._multiples[scale] > 1 for scale in _FRACTIONAL], axis=0)
        usual = int(np.count_nonzero(shows_usual & (self._multiples[unusual] == 0)))
        if min(votes[unusual], usual) >= max(5, 0.05 * len(self._sample)):
            found = f"{votes[unusual]:,} look like {CONVERTED[unusual]} and {usual:,} do not"
        elif votes[unusual] and self.reading().scale in _UNUSUAL:
            return
        elif min(logged, unlogged) >= max(5, 0.02 * len(self._sample)):
            found = f"{logged:,} look logged and {unlogged:,} do not"
        elif fewer >= max(5, 0.05 * len(self._sample)) and not votes["linear"]:
            found = f"{most:,} look like {first} and {fewer:,} like {second}"
        else:
            return
        raise InputError(
            f"its cells are on different scales: of {len(self._sample):,} sampled, {found}. "
            "Put them on one scale, or state it with --scale."
        )

    @cached_property
    def _lowest(self) -> Array:
        """Each sampled cell's lowest distinct values, filled up with NaN. For use once all blocks are added."""
        lowest = np.full((len(self._sample), _LOWEST), np.nan)
        for row, values in zip(lowest, self._sample, strict=True):
            distinct = np.unique(values)[:_LOWEST]
            row[: len(distinct)] = distinct
        return lowest

    @cached_property
    def _multiples(self) -> dict[FoundScale, Array]:
        found = {scale: _multiples(self._lowest, scale) for scale in _FRACTIONAL + _UNUSUAL}
        found["sqrt"][found["linear"] > 0] = 0  # the squares of multiples are multiples too
        return found

    def _cell_scale(self, cell: int) -> str:
        """Only what one cell shows beyond chance."""
        values, multiples = self._sample[cell], {scale: found[cell] for scale, found in self._multiples.items()}
        if is_whole(values):
            # log2(1 + x) of a few ones and threes is whole too.
            return "counts" if values.max() > LARGEST_LOG or self._lowest[cell, 3] > 0 else "unclear"
        unusual = max(_UNUSUAL, key=multiples.__getitem__)
        if multiples[unusual] > 1 and not any(multiples[scale] for scale in _FRACTIONAL):
            return unusual
        if values.max() > LARGEST_LOG or multiples["linear"] > 1:
            return "linear"
        fitting = [scale for scale in TO_NATURAL_LOG if multiples[scale] > 1]
        if len(fitting) == 1:
            return fitting[0]
        return "small fractions" if np.mean(values == np.rint(values)) < 0.1 else "unclear"

    def _totals(self, scale: FoundScale) -> Array:
        return np.array([_undone(values, scale).sum() for values in self._sample])

    def _spread(self, scale: FoundScale) -> float:
        """Of the cells' totals, relative to their mean."""
        totals = self._totals(scale)
        return float(np.ptp(totals) / totals.mean()) if len(totals) > 1 else np.inf

    def _is_rounded_cpm(self) -> bool:
        """Counts that were thinned to a million would hit it exactly."""
        totals = self._totals("linear")
        return len(totals) > 1 and bool(np.ptp(totals) and np.allclose(totals, 1e6, rtol=0.02))


def is_whole(values: Array) -> bool:
    return bool((values == np.rint(values)).all())


def converted(values: Array, scale: FoundScale) -> Array:
    """log10 as natural logs. Square roots and arcsinh undone, and whole again if they were counts."""
    if scale == "log10":
        return values * np.float32(TO_NATURAL_LOG[scale])
    undone = _undone(values.astype(np.float64), scale)
    return np.where(np.isclose(undone, np.rint(undone), rtol=2e-6, atol=0), np.rint(undone), undone).astype(np.float32)


def _undone(values: Array, scale: FoundScale) -> Array:
    if scale in _UNUSUAL:
        return np.square(values) if scale == "sqrt" else np.sinh(values)
    return values if scale == "linear" else np.expm1(values * TO_NATURAL_LOG[scale])


def _multiples(lowest: Array, scale: FoundScale) -> Array:
    """For each cell, how many of its next values are multiples of its smallest, or 0 if one is not.

    Counts divided by a size factor are, whichever genes were dropped since, and also after rounding to two decimals.
    """
    undone = _undone(lowest if scale in ("linear", "sqrt") else np.where(lowest > LARGEST_LOG, np.nan, lowest), scale)
    ratios = undone[:, 1:] / undone[:, :1]
    nearest, near = np.maximum(2, np.rint(ratios)), ratios < 10
    return near.sum(axis=1) * (~near | (np.abs(ratios - nearest) < 0.012 * nearest)).all(axis=1)
