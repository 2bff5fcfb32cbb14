"""Finding a set of points again after an unknown shift, among points that do not belong to it."""

import numpy as np
from scipy.spatial.distance import cdist

from scgrid.core.types import Array

MOST_STRETCH = 2
SHARE_OF_BEST = 0.75
"""Steps from a matched point to two unrelated ones have a cosine near 0.5, which must not pass beside true ones."""


def match_shifted(found: Array, known: Array, least_cosine: float) -> tuple[Array, Array]:
    """Rows of `found` and the rows of `known` that they match: two or more, or none.

    No shift changes the step from one point to another. Each pair is tried as a first match, and the one wins
    from which the most other points lie in the same directions and at similar distances.
    """
    products = found @ known.T
    found_gaps, known_gaps = (np.maximum(cdist(points, points), 1e-9) for points in (found, known))
    most, match = 0.0, (np.empty(0, int), np.empty(0, int))
    for first, gaps in enumerate(found_gaps):
        steps = (products - products[first]) / gaps[:, None]
        # Axes: the other found point, the first known point, the other known point.
        cosines = (steps[:, None, :] - steps[:, :, None]) / known_gaps
        stretch = gaps[:, None, None] / known_gaps
        cosines[(stretch > MOST_STRETCH) | (stretch < 1 / MOST_STRETCH)] = 0
        cosines[cosines < cosines.max(axis=2, keepdims=True)] = 0
        best = cosines.max(axis=0)
        excess = np.maximum(best - least_cosine, 0) * (best >= SHARE_OF_BEST * best.max(axis=1, keepdims=True))
        partner = excess.sum(axis=1).argmax()
        if (support := excess[partner].sum()) > most:
            others = np.flatnonzero(excess[partner])
            most, match = support, (np.r_[first, cosines[:, partner, others].argmax(axis=0)], np.r_[partner, others])
    return match
