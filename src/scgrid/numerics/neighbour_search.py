"""Neighbours among dense coordinates at any size: exact up to a limit, and by an inverted file above it."""

import numpy as np

from scgrid.core.types import Array, Neighbours
from scgrid.numerics.blocks import row_slices
from scgrid.numerics.neighbours import finished_lists, keep_nearest, nearest
from scgrid.numerics.sampling import group_rows
from scgrid.numerics.statistics import moments, row_sums

EXACT_CELLS = 30_000
REGION_CELLS, PROBES_PER_ROOT = 400, 5.5
"""Above the limit a cell is compared with the cells of its nearest k-means regions, as many as 5.5 times the
root of their number. With a fixed number the error would grow with the cells."""
QUERIES, TILE_VALUES = 20_000, 1 << 17


def search(values: Array, k: int, rows: Array | None = None, *, exact_cells: int = EXACT_CELLS) -> Neighbours:
    """The `k` nearest other rows of each of `rows`, or as many as there are, as int32 and float32.

    Ties are broken at random, because the earlier rows are often of one batch.
    """
    cells, k = len(values), min(k, len(values) - 1)
    rows = np.arange(cells) if rows is None else rows
    order = np.random.default_rng(0).permutation(cells).astype(np.int32)
    centred = values - values.mean(axis=0, dtype=np.float64)
    found = (nearest if cells <= exact_cells else _nearest_by_regions)(centred[order], k + 1, centred[rows])
    indices = order[found.indices]
    others = indices != rows[:, None]
    others[others.all(axis=1), -1] = False
    shape = (len(rows), k)
    return Neighbours(indices[others].reshape(shape), found.distances.astype(np.float32)[others].reshape(shape))


def _nearest_by_regions(reference: Array, k: int, query: Array) -> Neighbours:
    reference, query = reference.astype(np.float32), query.astype(np.float32)
    centres = _centres(reference, max(1, len(reference) // REGION_CELLS))
    members = group_rows(nearest(centres, 1, reference, dtype=np.float32).indices[:, 0], len(centres))
    norms, narrow = row_sums(reference, power=2), np.min_scalar_type(len(centres))  # short integers sort faster
    indices, best = np.zeros((len(query), k), np.int64), np.full((len(query), k), np.inf)
    for batch in row_slices(len(query), 1, QUERIES):
        probes = _probes(centres, query[batch])
        # Nearer regions go first, so that few cells of the others get into a list.
        for stage in filter(np.size, np.split(probes, [8], axis=1)):
            for columns, visits in zip(members, group_rows(stage.ravel().astype(narrow), len(centres)), strict=True):
                tile, visitors = reference[columns].T, batch.start + visits // stage.shape[1]
                for part in row_slices(len(visitors), len(columns), TILE_VALUES):
                    rows = visitors[part]
                    keep_nearest(query[rows] @ tile, norms[columns], rows, columns, False, indices, best)
    found = finished_lists(indices, best, row_sums(query, power=2))
    if len(short := np.flatnonzero(np.isinf(found.distances[:, -1]))):
        exact = nearest(reference, k, query[short])
        found.indices[short], found.distances[short] = exact.indices, exact.distances
    return found


def _probes(centres: Array, query: Array) -> Array:
    """Each query's nearest regions, nearest first. Lists this long are quicker to select than to insert into."""
    count = min(len(centres), round(PROBES_PER_ROOT * len(centres) ** 0.5))
    probes, halves = np.empty((len(query), count), np.int64), row_sums(centres, power=2).astype(np.float32) / 2
    for rows in row_slices(len(query), len(centres), TILE_VALUES):
        distances = halves - query[rows] @ centres.T
        chosen = np.argpartition(distances, count - 1)[:, :count]
        probes[rows] = np.take_along_axis(chosen, np.take_along_axis(distances, chosen, 1).argsort(), 1)
    return probes


def _centres(shuffled: Array, count: int) -> Array:
    """A few rounds of k-means on some of the cells: the regions need only be compact."""
    centres, training = shuffled[:count], shuffled[: 50 * count]
    for _ in range(4):
        regions = moments(training, nearest(centres, 1, training, dtype=np.float32).indices[:, 0])
        centres = regions.means[regions.sizes[:, 0] > 0].astype(np.float32)
    return centres
