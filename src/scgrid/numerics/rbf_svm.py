"""Two-class SVMs with a Gaussian kernel, for many fits on subsets of the same cells.

The solver is libsvm's (sequential minimal optimisation with second-order pair selection, Fan et al. 2005). What
makes cross-validation cheap is that all fits share the kernel rows, and each starts from the fit on all cells.
"""

from dataclasses import dataclass

import numpy as np

from scgrid.core.types import Array
from scgrid.numerics.blocks import row_slices
from scgrid.numerics.jit import kernel

TOLERANCE = 1e-3
CACHE_VALUES = 1 << 26
_CACHE = "Tuple((f8[:, ::1], f4[:, ::1], i8[::1], i8[::1]))"


@kernel(f"({_CACHE}, i8, i8)", fastmath=True)
def _kernel_row(cache: tuple[Array, Array, Array, Array], cell: int, spare: int) -> Array:
    """The cell's row, computed on first use. Once the cache is full it goes in the spare row 0 or 1."""
    axes, rows, slots, filled = cache
    if slots[cell] >= 0:
        return rows[slots[cell]]
    slot = spare
    if filled[0] < len(rows):
        slot = slots[cell] = filled[0]
        filled[0] += 1
    squares = np.zeros(axes.shape[1])
    for along in axes:
        own = along[cell]
        for other in range(len(squares)):
            squares[other] += (along[other] - own) ** 2
    for other in range(len(squares)):
        rows[slot, other] = np.exp(np.float32(-min(squares[other], 60.0)))  # denormal numbers would be slow
    return rows[slot]


@kernel(f"({_CACHE}, f8[::1], f8[::1])", fastmath=True)
def _apply_changes(cache: tuple[Array, Array, Array, Array], changes: Array, residuals: Array) -> None:
    for cell in np.flatnonzero(changes):
        row, change = _kernel_row(cache, cell, 0), changes[cell]
        for other in range(len(residuals)):
            residuals[other] -= change * row[other]


@kernel(f"({_CACHE}, i8[::1], f8[::1], f8[::1], f8[::1], f8[::1])", error_model="numpy")
def _optimise(
    cache: tuple[Array, Array, Array, Array], active: Array, weights: Array, residuals: Array, low: Array, high: Array
) -> None:
    """Solve for the `active` cells' weights, in place. All but the cache are given for those cells alone."""
    while True:
        first, top, bottom = 0, -np.inf, np.inf
        for place in range(len(active)):
            if residuals[place] > top and weights[place] < high[place]:
                first, top = place, residuals[place]
            if residuals[place] < bottom and weights[place] > low[place]:
                bottom = residuals[place]
        if top - bottom < TOLERANCE:
            return
        rising = _kernel_row(cache, active[first], 0)
        second, gain, curvature = 0, 0.0, 1.0
        for place in range(len(active)):
            gap = max(top - residuals[place], 0.0) * (weights[place] > low[place])
            bend = max(2.0 - 2.0 * rising[active[place]], 1e-12)
            if gap * gap * curvature > gain * bend:
                second, gain, curvature = place, gap * gap, bend
        falling = _kernel_row(cache, active[second], 1)
        up, down = high[first] - weights[first], weights[second] - low[second]
        step = min((top - residuals[second]) / curvature, up, down)
        weights[first] = high[first] if step == up else weights[first] + step
        weights[second] = low[second] if step == down else weights[second] - step
        for place, cell in enumerate(active):
            residuals[place] -= step * (np.float64(rising[cell]) - falling[cell])


@dataclass(frozen=True)
class RbfFit:
    weights: Array
    """Each cell's dual coefficient, signed by its class."""
    residuals: Array
    """Each cell's sign less its kernel sum, also for cells that were left out."""
    bias: float
    cost: float


class RbfSvm:
    """The kernel is exp(-|u - v|^2): scale the points to choose its width."""

    def __init__(self, points: Array, is_positive: Array) -> None:
        self._points, self._signs = np.asarray(points, np.float64), np.where(is_positive, 1.0, -1.0)
        cells = len(points)
        rows = np.empty((2 + min(cells, CACHE_VALUES // cells), cells), np.float32)
        self._cache = self._points.T.copy(), rows, np.full(cells, -1), np.array([2])

    def fit(self, cost: float, *, start: RbfFit | None = None, left_out: Array | None = None) -> RbfFit:
        """`start` only saves time; `left_out` marks the cells not to train on."""
        bounds = cost * self._signs * (1 if left_out is None else ~left_out)
        low, high = np.minimum(bounds, 0), np.maximum(bounds, 0)
        weights, residuals = np.zeros(len(bounds)), self._signs.copy()
        if start is not None:
            weights = _balanced(np.clip(start.weights * (cost / start.cost), low, high))
            residuals = start.residuals.copy()
            _apply_changes(self._cache, weights - start.weights, residuals)
        while True:
            can_rise, can_fall = weights < high, weights > low
            top, bottom = residuals[can_rise].max(initial=-np.inf), residuals[can_fall].min(initial=np.inf)
            if top - bottom < TOLERANCE:
                break
            # Most cells lie far from the margin and keep their weight; those left out here are checked again above.
            near = (can_rise & (residuals >= bottom)) | (can_fall & (residuals <= top))
            active = np.flatnonzero(near)
            solved = weights[active]
            _optimise(self._cache, active, solved, residuals[active], low[active], high[active])
            changes = np.zeros(len(weights))
            changes[active], weights[active] = solved - weights[active], solved
            _apply_changes(self._cache, changes, residuals)
        free = can_rise & can_fall
        on_margin = residuals[free] if free.any() else [end for end in (top, bottom) if np.isfinite(end)] or [0]
        return RbfFit(weights, residuals, float(np.mean(on_margin)), cost)

    def own_scores(self, fit: RbfFit) -> Array:
        """The decision values of the SVM's own cells."""
        return self._signs - fit.residuals + fit.bias


def _balanced(weights: Array) -> Array:
    """Weights that sum to zero, changing as few as possible."""
    excess = weights.sum()
    side = np.flatnonzero(weights * excess > 0)
    sizes = np.abs(weights[side])
    weights[side] = np.sign(excess) * np.clip(np.cumsum(sizes) - abs(excess), 0, None).clip(max=sizes)
    return weights


def rbf_scores(points: Array, support: Array, weights: Array) -> Array:
    """Each point's weighted kernel sum over the support vectors."""
    scores, norms = np.empty(len(points)), (support**2).sum(axis=1)
    for rows in row_slices(len(points), len(support)):
        block = points[rows]
        scores[rows] = np.exp(2 * block @ support.T - norms - (block**2).sum(axis=1)[:, None]) @ weights
    return scores
