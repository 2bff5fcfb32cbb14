"""Ward's clustering of points by the nearest-neighbour chain, which needs no matrix of distances."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from scgrid.core.types import Array
from scgrid.numerics.jit import kernel


def ward_clusters(points: Array, clusters: int) -> Array:
    """Labels from 0: the partition of SciPy's `ward` with that many clusters, or one for each point."""
    pairs, costs = _merges(np.array(points - points.mean(axis=0), np.float32, order="C"))
    made = pairs[np.argsort(costs, kind="stable")[: max(len(points) - clusters, 0)]]
    links = sparse.coo_array((np.ones(len(made)), made.T), shape=(len(points),) * 2)
    return connected_components(links, directed=False)[1].astype(np.int64)


@kernel("(f4[:, ::1], f8[::1], i8, i8, i8)", fastmath=True)
def _cheapest(centres: Array, sizes: Array, count: int, own: int, previous: int) -> tuple[int, float]:
    """The cluster whose merger with `own` adds the least variance. A tie goes to `previous`, which ends the chain."""
    best, lowest, centre = -1, 1e300, centres[own]
    for other in range(count):
        squares, row = np.float32(0), centres[other]
        for axis in range(len(row)):
            squares += (row[axis] - centre[axis]) ** 2
        cost = squares / (1 / sizes[own] + 1 / sizes[other])
        if other != own and (cost < lowest or (cost == lowest and other == previous)):
            best, lowest = other, cost
    return best, lowest


@kernel("(f4[:, ::1],)")
def _merges(centres: Array) -> tuple[Array, Array]:
    """A point of each side of every merger, and its cost. The clusters that are left stay in the first rows."""
    count = len(centres)
    sizes, members = np.ones(count), np.arange(count)
    pairs, costs = np.empty((count - 1, 2), np.int64), np.empty(count - 1)
    chain, length = np.zeros(count, np.int64), 0
    for merger in range(count - 1):
        if length == 0:
            chain[0], length = 0, 1
        while True:
            own, previous = chain[length - 1], chain[length - 2] if length > 1 else -1
            other, costs[merger] = _cheapest(centres, sizes, count, own, previous)
            if (chain[:length] == other).any():  # `previous`, or through rounding an earlier link
                break
            chain[length] = other
            length += 1
        length = np.flatnonzero(chain[:length] == other)[0]
        kept, gone = min(own, other), max(own, other)
        pairs[merger] = members[kept], members[gone]
        sizes[kept] += sizes[gone]
        centres[kept] += (centres[gone] - centres[kept]) * (sizes[gone] / sizes[kept])
        count -= 1
        centres[gone], sizes[gone], members[gone] = centres[count], sizes[count], members[count]
        for link in np.flatnonzero(chain[:length] == count):
            chain[link] = gone
    return pairs, costs
