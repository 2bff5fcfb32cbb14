"""R's k-means (Hartigan and Wong 1979, Appl Stat 28:100), on the points' inner products.

The sum of a point's products with a cluster's members gives its distance to the centre, so a transfer costs one
row of the Gram matrix and a distance costs three operations, whatever the dimension.
"""

import numpy as np

from scgrid.core.types import Array
from scgrid.numerics.jit import kernel

# A transfer must gain more than float32 rounding can, or tied points would move for ever.
MARGIN = 1 - 1e-5
MOST_ROUNDS = 100
MOST_QUICK_PASSES = 50


class HartiganWong:
    """Clusterings of one set of points. Holds a points x points matrix."""

    def __init__(self, points: Array) -> None:
        self._points = np.ascontiguousarray(points - points.mean(axis=0), np.float32)
        self._gram = self._points @ self._points.T

    def labels(self, clusters: int, starts: int, random: np.random.Generator) -> Array:
        """The run with the smallest sum of squares, each started from random points."""
        count = len(self._points)
        if clusters == 1:
            return np.zeros(count, np.int64)
        seeds = np.array([random.choice(count, clusters, replace=False) for _ in range(starts)])
        return _best_run(self._points, self._gram, seeds)


@kernel(fastmath=True, error_model="numpy")
def _transfer(gram: Array, products: Array, state: Array, point: int, source: int, target: int) -> None:
    row, left, joined = gram[point], products[source], products[target]
    _resize(state[source], -1, row[point] - 2.0 * left[point])
    _resize(state[target], 1, row[point] + 2.0 * joined[point])
    for other in range(len(row)):
        left[other] -= row[other]
        joined[other] += row[other]


@kernel(inline="always", fastmath=True, error_model="numpy")
def _resize(cluster: Array, members: int, square: float) -> None:
    """A cluster's state: its size, its sum's squared length, and the factors that `_cost` takes from them."""
    size = cluster[0] + members
    cluster[0], cluster[1] = size, cluster[1] + square
    cluster[2], cluster[3] = 2 / size, cluster[1] / (size * size)
    cluster[4], cluster[5] = size / (size + 1), MARGIN * size / (size - 1) if size > 1 else 0.0


@kernel(inline="always", fastmath=True)
def _cost(norm: float, products: Array, state: Array, point: int, cluster: int, member: bool) -> float:
    """What the point adds to the cluster's sum of squares, as a member or if it joined."""
    distance = norm - state[cluster, 2] * products[cluster, point] + state[cluster, 3]
    return max(distance, 0.0) * state[cluster, 5 if member else 4]


@kernel(fastmath=True, error_model="numpy")
def _converge(gram: Array, norms: Array, products: Array, state: Array, labels: Array, second: Array) -> None:
    """Alternate a pass that tries every cluster with passes that try only each point's second best."""
    for _ in range(MOST_ROUNDS):
        moved = False
        for point in range(len(labels)):
            own, other, least = labels[point], labels[point], np.finfo(np.float64).max
            for cluster in range(len(state)):
                cost = _cost(norms[point], products, state, point, np.uint64(cluster), False)
                if cost < least and cluster != own:
                    other, least = np.uint32(cluster), cost
            second[point] = other
            if least < _cost(norms[point], products, state, point, own, True):
                _transfer(gram, products, state, point, own, other)
                labels[point], second[point], moved = other, own, True
        if not moved:
            return
        for _ in range(MOST_QUICK_PASSES):
            moved = False
            for point in range(len(labels)):
                own, other, norm = labels[point], second[point], norms[point]
                if _cost(norm, products, state, point, other, False) < _cost(norm, products, state, point, own, True):
                    _transfer(gram, products, state, point, own, other)
                    labels[point], second[point], moved = other, own, True
            if not moved:
                break


@kernel("(f4[:, ::1], f4[:, ::1], i8[:, ::1])", fastmath=True, error_model="numpy")
def _best_run(points: Array, gram: Array, seeds: Array) -> Array:
    count, clusters = len(points), seeds.shape[1]
    norms = np.diag(gram).astype(np.float64)
    labels, second = np.zeros(count, np.uint32), np.zeros(count, np.uint32)
    best, most_explained = np.zeros(count, np.int64), -1.0
    for start in seeds:
        least = np.full(count, np.finfo(np.float32).max, np.float32)
        for cluster, seed in enumerate(start):
            for point in range(count):
                distance = gram[seed, seed] - np.float32(2) * gram[seed, point]
                if distance < least[point]:
                    least[point], labels[point] = distance, cluster
        for cluster, seed in enumerate(start):  # equal starting points would leave a cluster empty
            labels[seed] = cluster
        sums, sizes = np.zeros((clusters, points.shape[1]), np.float32), np.zeros(clusters, np.int64)
        for point in range(count):
            sizes[labels[point]] += 1
            total, row = sums[labels[point]], points[point]
            for column in range(len(row)):
                total[column] += row[column]
        state = np.zeros((clusters, 6))
        for cluster in range(clusters):
            _resize(state[cluster], sizes[cluster], np.float64(sums[cluster] @ sums[cluster]))
        _converge(gram, norms, sums @ points.T, state, labels, second)
        explained = (state[:, 1] / state[:, 0]).sum()
        if explained > most_explained:
            best, most_explained = labels.astype(np.int64), explained
    return best
