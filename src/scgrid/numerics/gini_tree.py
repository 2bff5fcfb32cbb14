"""One tree of a random forest, in time that follows the non-zero values.

scikit-learn sorts a node's cells, zeros included, for each gene that it tries; here each gene is sorted once.
Genes are drawn, and ties broken, in the order that scikit-learn does, so that a seed gives the same tree.
"""

from typing import Any, NamedTuple

import numpy as np

from scgrid.core.types import Array
from scgrid.numerics.jit import kernel
from scgrid.numerics.sorted_columns import SIGNATURE, SortedColumns

LEAF = -1
SMALLEST_GAP = np.float32(1e-7)
"""Values this close are not told apart."""
# These allocate nothing, and counting the references to their arrays would double the time.
_inner = kernel(error_model="numpy", forceinline=True, _nrt=False)


class Tree(NamedTuple):
    nodes: Array
    """Rows of (gene, lower child, upper child), or of (`LEAF`, start, stop) in `codes` and `weights`."""
    thresholds: Array
    codes: Array
    weights: Array


def grow_tree(columns: SortedColumns, codes: Array, weights: Array, *, tried: int, seed: int) -> Tree:
    """Until its leaves are pure. A split is the best of `tried` random genes, or of more if none of those varies."""
    codes, weights = codes.astype(np.int32), weights.astype(np.int32)
    nodes, thresholds, rows = _grow(columns, codes, weights, tried, seed or 1)
    return Tree(nodes, thresholds, codes[rows], weights[rows])


@kernel("(i4[:, ::1], f8[::1], i4[::1], i4[::1], f4[:, ::1], f8[:, ::1])")
def add_shares(nodes: Array, thresholds: Array, codes: Array, weights: Array, query: Array, shares: Array) -> None:
    """Add the class shares in each query row's leaf."""
    for row, values in enumerate(query):
        node = 0
        while nodes[node, 0] != LEAF:
            node = nodes[node, 1 + (values[nodes[node, 0]] > thresholds[node])]
        total = weights[nodes[node, 1] : nodes[node, 2]].sum()
        for place in range(nodes[node, 1], nodes[node, 2]):
            shares[row, codes[place]] += weights[place] / total


@kernel(f"({SIGNATURE}, i4[::1], i4[::1], i8, i8)", error_model="numpy")
def _grow(columns: SortedColumns, codes: Array, weights: Array, tried: int, state: int) -> tuple[Array, Array, Array]:
    """The nodes, their thresholds, and the rows in the order of the leaves."""
    rows, genes = np.flatnonzero(weights).astype(np.uint32), np.arange(len(columns[0]) - 1)
    nodes, thresholds = np.empty((2 * len(rows), 3), np.int32), np.zeros(2 * len(rows))
    sizes, upper = np.empty(codes.max() + 1, np.int64), np.empty(codes.max() + 1, np.int64)
    values, holders = np.empty(len(rows) + 1, np.float32), np.empty(len(rows) + 1, np.uint32)
    inside, constant = np.zeros(len(codes), np.bool_), genes.copy()
    waiting, used = [(0, 0, len(rows), 0)], 1
    while waiting:
        node, start, stop, inherited = waiting.pop()
        members = rows[start:stop]
        sizes[:] = 0
        for row in members:
            sizes[codes[row]] += weights[row]
        if sizes.max() == sizes.sum():
            nodes[node] = LEAF, start, start + 1  # one cell speaks for a pure leaf
            continue
        inside[members] = True
        # `genes` is kept as: constant in an ancestor (those drawn first), constant here, not drawn, and varying.
        best, chosen, redrawn, flat, varying = -np.inf, LEAF, 0, 0, 0
        while inherited + flat + varying < len(genes) and (redrawn + flat + varying < tried or not varying):
            state = _xorshift(state)
            place = redrawn + (state & 0x7FFFFFFF) % (len(genes) - redrawn - flat - varying)
            if place < inherited:
                target, redrawn = redrawn, redrawn + 1
            else:
                place += flat
                count = _descending_values(columns, genes[place], members, inside, values, holders)
                gain, threshold = _best_cut(values, holders, count, codes, weights, sizes, upper)
                if gain > best:
                    best, chosen, thresholds[node] = gain, genes[place], threshold
                if gain == -np.inf:
                    target, flat = inherited + flat, flat + 1
                else:
                    target, varying = len(genes) - varying - 1, varying + 1
            genes[place], genes[target] = genes[target], genes[place]
        inside[members] = False
        for place in range(inherited):
            genes[place] = constant[place]
        constant[inherited : inherited + flat] = genes[inherited : inherited + flat]
        if chosen == LEAF:
            nodes[node] = LEAF, start, stop
            continue
        middle = start
        for place in range(start, stop):
            if _value_at(columns, chosen, rows[place]) <= thresholds[node]:
                rows[place], rows[middle] = rows[middle], rows[place]
                middle += 1
        nodes[node] = chosen, used, used + 1
        waiting += [(used + 1, middle, stop, inherited + flat), (used, start, middle, inherited + flat)]
        used += 2
    return nodes[:used].copy(), thresholds[:used].copy(), rows


@_inner
def _xorshift(state: int) -> int:
    """Marsaglia's generator of 32 bits."""
    state ^= (state << 13) & 0xFFFFFFFF
    state ^= state >> 17
    return state ^ (state << 5) & 0xFFFFFFFF


@_inner
def _impurity(size: int, squared_classes: int) -> float:
    return size * (1 - squared_classes / (size * size))


@_inner
def _best_cut(
    values: Array, rows: Array, count: int, codes: Array, weights: Array, sizes: Array, upper: Array
) -> tuple[float, float]:
    """The best cut's negative Gini impurity and threshold, given `count` descending values; the rest are zero."""
    best, threshold = -np.inf, 0.0
    total = lower_squares = upper_total = upper_squares = 0
    for code in range(len(sizes) if count else 0):
        total, lower_squares, upper[code] = total + sizes[code], lower_squares + sizes[code] ** 2, 0
    values[count] = 0
    for place in range(count):
        code, weight = codes[rows[place]], weights[rows[place]]
        upper_squares += weight * (2 * upper[code] + weight)
        upper[code] += weight
        lower_squares -= weight * (2 * (sizes[code] - upper[code]) + weight)
        upper_total += weight
        if values[place + 1] + SMALLEST_GAP < values[place] and upper_total < total:
            gain = -_impurity(upper_total, upper_squares) - _impurity(total - upper_total, lower_squares)
            if gain >= best:
                best, threshold = gain, (np.float64(values[place + 1]) + values[place]) / 2
    return best, threshold


@_inner
def _place(words: Array, column: int, row: int) -> int:
    """Among its column's values, for a row that has one. The compiler turns the sums into one bit count."""
    bits = words[column, row >> 5, 0] & ((1 << (row & 31)) - 1)
    bits -= (bits >> 1) & 0x55555555
    bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333)
    return words[column, row >> 5, 1] + ((((bits + (bits >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24) & 0xFF)


@_inner
def _has_value(words: Array, column: int, row: int) -> int:
    return (words[column, row >> 5, 0] >> (row & 31)) & 1


@_inner
def _value_at(columns: SortedColumns, column: int, row: int) -> Any:
    starts, values, _, words = columns
    return values[starts[column] + _place(words, column, row)] if _has_value(words, column, row) else np.float32(0)


@_inner
def _descending_values(
    columns: SortedColumns, column: int, members: Array, inside: Array, found: Array, holders: Array
) -> int:
    """Fill `found` and `holders` with the values and rows of those `members` that have one, and count them.

    `inside` is the members' mask. The buffers need one spare place.
    """
    starts, values, ranked, words = columns
    start, stop, count = starts[column], starts[column + 1], 0
    # Walking the sorted column beats sorting the members, unless they are few.
    is_walked = stop - start < len(members) * (2 + 30 * (stop - start) / len(inside))
    if is_walked:
        for entry in range(np.uint64(start), np.uint64(stop)):
            holders[np.uint64(count)] = row = ranked[entry]
            count += inside[row]
    else:
        for row in members:
            holders[np.uint64(count)] = row
            count += _has_value(words, column, row)
    for place in range(count):
        found[place] = values[start + _place(words, column, holders[place])]
    if not is_walked and count > 1:
        _sort_descending(found, holders, count)
    return count


@_inner
def _sort_descending(values: Array, rows: Array, count: int) -> None:
    """Shell's sort: numba's own allocates, and most lists are short."""
    gap = 1
    while gap < count // 9:
        gap = 3 * gap + 1
    while gap:
        for place in range(gap, count):
            value, row, slot = values[place], rows[place], place
            while slot >= gap and values[np.uint64(slot - gap)] < value:
                values[np.uint64(slot)], rows[np.uint64(slot)] = (
                    values[np.uint64(slot - gap)],
                    rows[np.uint64(slot - gap)],
                )
                slot -= gap
            values[slot], rows[slot] = value, row
        gap //= 3
