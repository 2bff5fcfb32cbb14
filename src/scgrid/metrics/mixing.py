"""How well batches mix within each cell type, against what that type's own batch shares allow."""

import numpy as np

from scgrid.core.types import Array
from scgrid.metrics.kbet import acceptance, neighbourhood_size
from scgrid.metrics.lisi import composition, same_group_chance
from scgrid.metrics.space import ABSENT, Space

SMALLEST_TYPE, FEWEST_ELSEWHERE, LEAST_SHARE_ELSEWHERE = 20, 5, 0.02


def crosstab(types: Array, batches: Array) -> Array:
    """Types x batches numbers of cells."""
    shape = (types.max() + 1, batches.max() + 1)
    return np.bincount(types * shape[1] + batches, minlength=shape[0] * shape[1]).reshape(shape)


def confined(counts: Array) -> Array:
    """For each type of a `crosstab`, whether next to none of its cells lie outside its largest batch."""
    sizes = counts.sum(axis=1)
    return sizes - counts.max(axis=1) < np.maximum(FEWEST_ELSEWHERE, LEAST_SHARE_ELSEWHERE * sizes)


def mixable(counts: Array) -> Array:
    """For each type of a `crosstab`, whether its mixing can be judged."""
    return ~confined(counts) & (counts.sum(axis=1) >= SMALLEST_TYPE)


def mixing_by_type(within: Space, batches: Array, members: list[Array]) -> Array:
    """Types x 2: relative iLISI and kBET acceptance, each from 0 (apart) to about 1 (mixed at random).

    `within` has neighbours of the same type, and `members` the rows of each type to be judged. Cells whose
    batch is `ABSENT` are left out, and a type that then has one batch gets NaN.
    """
    found = composition(within, batches)
    scores = np.full((len(members), 2), np.nan)
    for position, rows in enumerate(members):
        rows = rows[batches[rows] != ABSENT]
        sizes = np.bincount(batches[rows])
        if np.count_nonzero(sizes) > 1:
            # Even random neighbours repeat a batch, the more so the fewer of them carry the weight.
            repeats = found.repeat_chance[rows]
            attainable = np.mean(1 / (repeats + (1 - repeats) * same_group_chance(sizes)))
            relative = (found.lisi[rows].mean() - 1) / max(attainable - 1, 1e-9)
            k = min(neighbourhood_size(sizes), len(rows) // 2)
            accepted = acceptance(within.indices, rows, batches, sizes, k=k, finite=True)
            scores[position] = np.clip(relative, 0, 1), accepted
    return scores
