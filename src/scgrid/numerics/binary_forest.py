"""Breiman's random forest for features that are 0 or 1, where a split needs counts and no sorting."""

from dataclasses import dataclass

import numpy as np

from scgrid.core.types import Array
from scgrid.numerics.blocks import row_slices
from scgrid.numerics.jit import kernel


@kernel("(u1[:, ::1], i8[::1], i4[::1], i8[::1], i8[::1], i4[:, ::1])")
def _count_ones(features: Array, codes: Array, weights: Array, rows: Array, tried: Array, ones: Array) -> None:
    """Add, for each class and tried feature, the weight of the rows where it is 1."""
    for row in rows:
        values, counts, weight = features[row], ones[codes[row]], weights[row]
        for slot in range(len(tried)):
            counts[slot] += weight * values[np.uintp(tried[slot])]


@kernel("(i4[:, ::1], i8[::1])", error_model="numpy")
def _purest_split(ones: Array, sizes: Array) -> int:
    """The slot with the largest fall in Gini impurity, or -1 if none divides the rows."""
    best, best_score, total = -1, 0.0, sizes.sum()
    for slot in range(ones.shape[1]):
        right = right_squares = left_squares = 0
        for code in range(len(sizes)):
            right += ones[code, slot]
            right_squares += ones[code, slot] ** 2
            left_squares += (sizes[code] - ones[code, slot]) ** 2
        if 0 < right < total:
            score = right_squares / right + left_squares / (total - right)
            if score > best_score:
                best, best_score = slot, score
    return best


@kernel("(u1[:, ::1], i8[::1], i4[::1], i8, i8)")
def _grow(features: Array, codes: Array, weights: Array, classes: int, seed: int) -> Array:
    """Nodes as (feature, first of two children), or (-1, class) for a leaf."""
    np.random.seed(seed)  # noqa: NPY002 (numba's own generator, not NumPy's)
    rows, candidates = np.flatnonzero(weights), np.arange(features.shape[1])
    tried = candidates[: int(np.sqrt(len(candidates)))]
    nodes, spans = np.empty((2 * len(rows), 2), np.int32), np.empty((2 * len(rows), 2), np.int64)
    ones, sizes = np.empty((classes, len(tried)), np.int32), np.empty(classes, np.int64)
    spans[0, 0], spans[0, 1] = 0, len(rows)
    node, used = 0, 1
    while node < used:
        start, stop = spans[node, 0], spans[node, 1]
        sizes[:] = 0
        for row in rows[start:stop]:
            sizes[codes[row]] += weights[row]
        slot, largest = -1, sizes.max()
        if largest < sizes.sum():
            for place in range(len(tried)):
                other = place + int(np.random.random() * (len(candidates) - place))  # noqa: NPY002
                candidates[place], candidates[other] = candidates[other], candidates[place]
            ones[:] = 0
            _count_ones(features, codes, weights, rows[start:stop], tried, ones)
            slot = _purest_split(ones, sizes)
        if slot < 0:
            code = np.random.randint(classes)  # noqa: NPY002 (so that a tie favours no class)
            while sizes[code] < largest:
                code = np.random.randint(classes)  # noqa: NPY002
            nodes[node, 0], nodes[node, 1] = -1, code
        else:
            middle = start
            for place in range(start, stop):
                row = rows[place]
                rows[place], rows[middle] = rows[middle], row
                middle += 1 - features[row, tried[slot]]
            nodes[node, 0], nodes[node, 1] = tried[slot], used
            spans[used, 0], spans[used, 1], spans[used + 1, 0], spans[used + 1, 1] = start, middle, middle, stop
            used += 2
        node += 1
    return nodes[:used].copy()


@kernel("(i4[:, ::1], u1[:, ::1], f8[:, ::1])")
def _add_votes(nodes: Array, features: Array, votes: Array) -> None:
    for row, values in enumerate(features):
        node = 0
        while nodes[node, 0] >= 0:
            node = nodes[node, 1] + values[nodes[node, 0]]
        votes[row, nodes[node, 1]] += 1


@dataclass(frozen=True)
class BinaryForest:
    trees: list[Array]
    classes: int

    def vote_shares(self, features: Array) -> Array:
        """Rows x classes shares of the trees."""
        features = np.ascontiguousarray(features, np.uint8)
        votes = np.zeros((len(features), self.classes))
        for rows in row_slices(*features.shape):
            for tree in self.trees:
                _add_votes(tree, features[rows], votes[rows])
        return votes / len(self.trees)


def fit_binary_forest(features: Array, codes: Array, trees: int, random: np.random.Generator) -> BinaryForest:
    """Bootstrapped trees that try sqrt(features) a split. As in R, a node that none of those divides is a leaf."""
    features, codes = np.ascontiguousarray(features, np.uint8), np.array(codes, np.int64)
    rows, classes = len(codes), int(codes.max()) + 1
    grown = []
    for seed in random.integers(2**31, size=trees):
        weights = np.bincount(random.integers(rows, size=rows), minlength=rows).astype(np.int32)
        grown.append(_grow(features, codes, weights, classes, seed))
    return BinaryForest(grown, classes)
