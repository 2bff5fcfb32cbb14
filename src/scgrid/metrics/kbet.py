"""kBET (Büttner et al. 2019): do a cell's neighbours come from the batches in the expected shares?"""

import numpy as np
from scipy.special import chdtri

from scgrid.core.types import Array
from scgrid.metrics.space import ABSENT
from scgrid.numerics.jit import kernel

ALPHA = 0.05


def neighbourhood_size(batch_sizes: Array) -> int:
    """A quarter of the mean batch, from 10 to 70 cells."""
    return int(np.clip(batch_sizes[batch_sizes > 0].mean() // 4, 10, 70))


@kernel("(i4[:, ::1], i8[::1], i8[::1], f8[::1], i8)")
def _chi_squares(indices: Array, rows: Array, batches: Array, shares: Array, k: int) -> tuple[Array, Array]:
    statistics, seen = np.full(len(rows), np.inf), np.zeros(len(rows))
    counts = np.zeros(len(shares))
    for position, cell in enumerate(rows):
        counts[:] = squares = 0.0
        found = 0
        for other in indices[cell]:
            if other != ABSENT and batches[other] != ABSENT:
                batch = batches[other]
                squares += (2 * counts[batch] + 1) / shares[batch]
                counts[batch] += 1
                found += 1
                if found == k:
                    break
        if found:
            statistics[position], seen[position] = squares / found - found, found
    return statistics, seen


def acceptance(indices: Array, rows: Array, batches: Array, sizes: Array, *, k: int, finite: bool = False) -> float:
    """The share of `rows` whose first `k` neighbours pass a chi-square test against these batch `sizes`.

    About 0.95 for perfect mixing. `finite` allows for the neighbours being drawn from few cells, without
    which a small group passes whatever its mixing.
    """
    statistics, seen = _chi_squares(indices, rows, batches.astype(np.int64, copy=False), sizes / sizes.sum(), k)
    if finite:
        statistics *= (sizes.sum() - 1) / np.maximum(sizes.sum() - seen, 1)
    return float(np.mean(statistics <= chdtri(np.count_nonzero(sizes) - 1, ALPHA)))
