"""From the scale that the data is stored in to the scale that a method takes."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

import numpy as np

from scgrid.core.types import Matrix, Scale
from scgrid.numerics.statistics import row_sums, scale_rows

Normalisation: TypeAlias = Literal[
    "counts", "linear", "cp10k", "cpm", "log1p", "log2p1", "log_cp10k", "log2_cpm", "log_normalised"
]

LN2 = np.float32(np.log(2))
_TOTALS = {"cp10k": 1e4, "log_cp10k": 1e4, "log_normalised": 1e4, "cpm": 1e6, "log2_cpm": 1e6}


def unavailable_reason(scale: Scale, target: Normalisation) -> str | None:
    if target == "counts" and scale != "counts":
        return f"the method needs raw counts, and the data's values are on the {scale} scale"
    return None


def gives_log2(target: Normalisation, stored: Iterable[Scale]) -> bool:
    """`log_normalised` leaves stored logs as they are, so their base is the data's."""
    return target.startswith("log2") or (target == "log_normalised" and set(stored) == {"log2"})


def normalise(matrix: Matrix, scale: Scale, target: Normalisation) -> None:
    """Convert a float32 CSR matrix in place. A stored log is undone first, so nothing is logged twice."""
    if scale in ("log", "log2"):
        if target == "log_normalised" or (scale, target) in (("log", "log1p"), ("log2", "log2p1")):
            return
        if scale == "log2":
            matrix.data *= LN2
        np.expm1(matrix.data, out=matrix.data)
    if target in _TOTALS:
        scale_cells_to(matrix, _TOTALS[target])
    if target.startswith("log"):
        np.log1p(matrix.data, out=matrix.data)
    if target.startswith("log2"):
        matrix.data /= LN2


def scale_cells_to(matrix: Matrix, total: float) -> None:
    """In place. Empty cells stay empty."""
    totals = row_sums(matrix)
    scale_rows(matrix, total / np.where(totals > 0, totals, 1))
