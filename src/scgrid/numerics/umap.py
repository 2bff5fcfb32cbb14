"""UMAP (McInnes et al. 2018) on neighbours that are already known.

umap-learn compiles for longer than a whole small grid takes, in every process that uses it.
"""

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix, Neighbours
from scgrid.numerics.jit import kernel
from scgrid.numerics.neighbours import neighbour_graph

EPOCHS, NEGATIVE_SAMPLES = 200, 5
A, B = 0.58303, 1.33417
"""Two cells at distance d have the similarity 1 / (1 + A d^2B): the fit for min_dist 0.5 and spread 1."""


def fuzzy_graph(found: Neighbours) -> Matrix:
    """UMAP's symmetric edge weights. The lists leave out the cell itself."""
    directed = neighbour_graph(found.indices)
    directed.data = _memberships(np.ascontiguousarray(found.distances, np.float32)).ravel()
    directed.sort_indices()
    reverse = directed.T.tocsr()
    return directed + reverse - directed * reverse


@kernel("(f4[:, ::1],)")
def _memberships(distances: Array) -> Array:
    """exp(-(distance - nearest above 0) / width), with the width at which a row sums to log2(k + 1)."""
    k = distances.shape[1]
    weights, gaps = np.empty(distances.shape, np.float32), np.empty(k)
    for cell, row in enumerate(distances):
        gaps[:] = np.maximum(row - row[np.argmax(row > 0)], 0)
        rate, fastest = 0.0, 1e3 * (k + 1) / max(row.sum(), 1e-30)
        for _ in range(64):  # the sum is convex in the rate, so Newton's steps from 0 never overshoot
            excess, slope = -np.log2(k + 1), 0.0
            for slot in range(k):
                weights[cell, slot] = weight = np.exp(-rate * gaps[slot])
                excess, slope = excess + weight, slope + weight * gaps[slot]
            if excess < 1e-5 or slope == 0 or rate == fastest:
                break
            rate = min(rate + excess / slope, fastest)
    return weights


def layout(graph: Matrix, start: Array) -> Array:
    """Cells x 2 coordinates for a symmetric weighted graph, from a first guess of any scale."""
    points = np.random.default_rng(0).normal(0, 1e-3, (graph.shape[0], 2))
    start = start[:, :2] - start[:, :2].min(axis=0)
    points[:, : start.shape[1]] += 10 * start / np.maximum(start.max(axis=0), 1e-30)
    edges, points = sparse.coo_array(graph), points.astype(np.float32)
    if edges.nnz:
        rates = (edges.data / edges.data.max()).astype(np.float32)
        used = rates >= 1 / EPOCHS
        _descend(points, edges.row[used].astype(np.uint32), edges.col[used].astype(np.uint32), rates[used])
    return points


@kernel("(f4[:, ::1], u4[::1], u4[::1], f4[::1])", fastmath=True, error_model="numpy")
def _descend(points: Array, heads: Array, tails: Array, rates: Array) -> None:
    """An edge pulls as often as its weight says, and each time its head is pushed from a few random cells."""
    state, cells = np.uint64(1), np.uint64(len(points))
    credit, power = np.zeros(len(rates), np.float32), np.float32(B)
    for epoch in range(EPOCHS):
        step = 1 - epoch / EPOCHS
        for edge in range(len(rates)):
            credit[edge] += rates[edge]
            if credit[edge] < 1:
                continue
            credit[edge] -= 1
            head, tail = heads[edge], tails[edge]
            x, y = points[head, 0], points[head, 1]
            dx, dy = x - points[tail, 0], y - points[tail, 1]
            squared = dx * dx + dy * dy + np.float32(1e-12)
            raised = A * squared**power
            pull = 2 * B * raised / (squared * (1 + raised))
            move_x, move_y = step * min(max(pull * dx, -4), 4), step * min(max(pull * dy, -4), 4)
            points[tail, 0] += move_x
            points[tail, 1] += move_y
            x, y = np.float32(x - move_x), np.float32(y - move_y)
            move_x = move_y = 0.0
            for _ in range(NEGATIVE_SAMPLES):
                state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
                other = ((state >> np.uint64(32)) * cells) >> np.uint64(32)
                if other != head:
                    dx, dy = x - points[other, 0], y - points[other, 1]
                    squared = dx * dx + dy * dy
                    push = 2 * B / ((0.001 + squared) * (1 + A * squared**power))
                    move_x, move_y = move_x + min(max(push * dx, -4), 4), move_y + min(max(push * dy, -4), 4)
            points[head, 0], points[head, 1] = x + step * move_x, y + step * move_y
