"""Hartigan's k-means, which moves one point at a time and so ends in better optima than Lloyd's."""

import numpy as np

from scgrid.core.types import Array
from scgrid.numerics.jit import kernel


@kernel(inline="always", fastmath=True)
def _squared_distances(centres: Array, points: Array, index: int, distances: Array) -> None:
    for cluster in range(len(distances)):
        distances[cluster] = 0
    for axis in range(len(centres)):
        value = points[index, axis]
        for cluster in range(len(distances)):
            distances[cluster] += (centres[axis, cluster] - value) ** 2


@kernel("(f8[:, ::1], f8[::1], f8[:, ::1], i8)", fastmath=True, error_model="numpy")
def _optimise(points: Array, weights: Array, centres: Array, passes: int) -> Array:
    """`centres` is dimensions x clusters, and is updated in place."""
    clusters = centres.shape[1]
    members, distances = np.empty(len(points), np.int64), np.empty(clusters)
    sums, sizes = np.zeros_like(centres), np.zeros(clusters)
    for index in range(len(points)):
        _squared_distances(centres, points, index, distances)
        own = members[index] = distances.argmin()
        sizes[own] += weights[index]
        for axis in range(len(centres)):
            sums[axis, own] += weights[index] * points[index, axis]
    centres[:] = sums / sizes
    for _ in range(passes):
        moved = False
        for index in range(len(points)):
            own, weight = members[index], weights[index]
            if sizes[own] == weight:
                continue
            _squared_distances(centres, points, index, distances)
            best, cost = own, distances[own] * sizes[own] / (sizes[own] - weight) * (1 - 1e-12)
            distances[own], cheaper = cost * (sizes[own] + weight), 0
            for cluster in range(clusters):  # without a branch, as most points stay where they are
                cheaper += distances[cluster] * sizes[cluster] < cost * (sizes[cluster] + weight)
            if not cheaper:
                continue
            for cluster in range(clusters):
                if distances[cluster] * sizes[cluster] < cost * (sizes[cluster] + weight) and cluster != own:
                    best, cost = cluster, distances[cluster] * sizes[cluster] / (sizes[cluster] + weight)
            if best != own:
                members[index], moved = best, True
                for cluster, change in ((own, -weight), (best, weight)):
                    sizes[cluster] += change
                    for axis in range(len(centres)):
                        sums[axis, cluster] += change * points[index, axis]
                        centres[axis, cluster] = sums[axis, cluster] / sizes[cluster]
        if not moved:
            break
    return members


def hartigan_kmeans(points: Array, clusters: int, random: np.random.Generator, *, passes: int) -> Array | None:
    """Each point's cluster after one start from random distinct points; None if there are too few of those.

    Equal points move together.
    """
    points = np.ascontiguousarray(points, np.float64) + 0.0  # -0.0 becomes 0.0, so equal points have equal bytes
    as_bytes = points.view(f"V{points.itemsize * points.shape[1]}").ravel()
    _, first, inverse, repeats = np.unique(as_bytes, return_index=True, return_inverse=True, return_counts=True)
    if len(first) < clusters:
        return None
    centres = points[random.choice(first, clusters, replace=False)].T.copy()
    return _optimise(points[first], repeats.astype(np.float64), centres, passes)[inverse]
