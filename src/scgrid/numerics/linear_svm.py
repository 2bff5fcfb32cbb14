"""liblinear's one-versus-rest SVM (squared hinge, penalised intercept), solved in fewer passes.

Dual coordinate descent (Hsieh et al. 2008, ICML) crawls on expression data, because all cells share one long
direction, their mean, and so every step undoes the one before. Here the weight along that direction is held near
its last value by a proximal term, which shortens the direction without moving the optimum. Where populations
overlap, or values are large, the descent is slow regardless, and Newton's method finishes it.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy import linalg, optimize, sparse
from scipy.sparse.linalg import LinearOperator, cg

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import dense, row_slices
from scgrid.numerics.jit import kernel
from scgrid.numerics.statistics import moments, row_sums

TOLERANCE = 1e-3
"""The largest violation of the optimality conditions, in units of the margin."""
MOST_PASSES = 1000
"""liblinear's limit. A pass over some of the cells counts in proportion."""
NEWTON_GENES, PASSES_BEFORE_NEWTON, NEWTON_STEPS = 3000, 30, 100
SHORTENED = 0.05
"""What is left of the mean direction's squared length, relative to that of all others."""
StepSolver: TypeAlias = Callable[[Array, Array], Array]
"""From the cells in the margin and the negative gradient to Newton's step."""


class LinearSvmSolver:
    """Fits on subsets of one matrix's rows. Each fit starts from the dual values of the earlier ones."""

    def __init__(self, matrix: Matrix, codes: Array, c: float, seed: int) -> None:
        self._matrix, self._codes, self._seed = sparse.csr_array(matrix), codes, seed
        # Unsigned, so that numba skips its test for negative indices.
        columns = self._matrix.indices.view(f"u{self._matrix.indices.itemsize}")
        self._stored = self._matrix.data, columns, self._matrix.indptr
        self._ridge = 0.5 / c
        mean = moments(self._matrix).means[0]
        # In float64: rounding could leave the shortened direction a negative squared length, and the descent diverges.
        self._along = _products(*self._stored, np.arange(len(codes)), np.append(mean / (np.linalg.norm(mean) or 1), 0))
        lengths, squares = row_sums(self._matrix, 2) + 1, self._along**2
        self._damping = max(0.0, 1 - SHORTENED * np.mean(lengths - squares) / (squares.mean() or 1e-30))
        self._curvature = np.maximum(lengths - self._damping * squares, 1) + self._ridge
        populations = codes.max() + 1
        self._positives = range(populations) if populations > 2 else range(1, 2)  # two share one hyperplane
        self._duals = np.zeros((len(self._positives), len(codes)))

    def fit(self, rows: Array) -> Array:
        """(Genes + 1) x hyperplanes; the last row holds the intercepts."""
        genes = self._matrix.shape[1]
        weights = np.zeros((len(self._positives), genes + 1))
        geometry = self._along, self._damping, self._curvature, self._ridge
        passes = PASSES_BEFORE_NEWTON if genes <= min(NEWTON_GENES, len(rows)) else MOST_PASSES
        for positive, duals, plane in zip(self._positives, self._duals, weights, strict=True):
            signs = np.where(self._codes == positive, 1.0, -1.0)
            if not _descend(*self._stored, *geometry, rows.copy(), signs, self._seed, passes, duals, plane):
                self._newton(rows, signs[rows], plane)
        return weights.T

    def _newton(self, rows: Array, signs: Array, weights: Array) -> None:
        """The finite Newton method (Keerthi and DeCoste 2005, JMLR): ridge regression on the cells in the margin."""
        solve = self._direct_solver(rows) if len(weights) - 1 <= NEWTON_GENES else self._iterative_solver(rows)
        slack = 1 - signs * _products(*self._stored, rows, weights)
        for _ in range(NEWTON_STEPS):
            inside = slack > 0
            step = solve(inside, self._sum(rows[inside], (signs * slack)[inside]) - self._ridge * weights)
            change = signs * _products(*self._stored, rows, step)
            length = self._step_length(weights, step, slack, change)
            weights += length * step
            slack -= length * change
            if np.abs(change).max() < TOLERANCE:
                return

    def _sum(self, rows: Array, factors: Array) -> Array:
        total = np.zeros(self._matrix.shape[1] + 1)
        _add_rows(*self._stored, rows, factors, total)
        return total

    def _direct_solver(self, rows: Array) -> StepSolver:
        scatter, counted = self._ridge * np.eye(self._matrix.shape[1] + 1), np.zeros(len(rows), bool)

        def solve(inside: Array, descent: Array) -> Array:
            for direction, changed in ((1, rows[inside & ~counted]), (-1, rows[counted & ~inside])):
                for part in row_slices(len(changed), len(descent)):
                    block = np.column_stack([dense(self._matrix[changed[part]]), np.ones(len(changed[part]))])
                    scatter[:] += direction * (block.T @ block)
            counted[:] = inside
            return np.asarray(linalg.cho_solve(linalg.cho_factor(scatter), descent))

        return solve

    def _iterative_solver(self, rows: Array) -> StepSolver:
        def solve(inside: Array, descent: Array) -> Array:
            cells = rows[inside]

            def curve(step: Array) -> Array:
                return self._ridge * step + self._sum(cells, _products(*self._stored, cells, step))

            hessian = LinearOperator((len(descent),) * 2, curve, dtype=np.float64)
            return np.asarray(cg(hessian, descent, rtol=1e-8, maxiter=MOST_PASSES)[0])

        return solve

    def _step_length(self, weights: Array, step: Array, slack: Array, change: Array) -> float:
        def slope(length: float) -> float:
            return float(
                self._ridge * (weights + length * step) @ step - np.maximum(slack - length * change, 0) @ change
            )

        return float(optimize.brentq(slope, 0, 1, xtol=1e-14, rtol=1e-9)) if slope(0) < 0 < slope(1) else 1.0


def decision_values(matrix: Matrix, weights: Array) -> Array:
    """In the matrix's precision, because SciPy would otherwise make a float64 copy of it."""
    return np.asarray(matrix @ weights[:-1].astype(matrix.dtype) + weights[-1], np.float64)


@kernel(fastmath=True)
def _dot(values: Array, columns: Array, weights: Array) -> float:
    total = weights[-1]
    for entry in range(len(values)):
        total += values[entry] * weights[columns[entry]]
    return total


@kernel(fastmath=True)
def _add(values: Array, columns: Array, step: float, weights: Array) -> None:
    weights[-1] += step
    for entry in range(len(values)):
        weights[columns[entry]] += step * values[entry]


@kernel("(f4[::1], u4[::1], i4[::1], i8[::1], f8[::1])")
def _products(values: Array, columns: Array, starts: Array, rows: Array, weights: Array) -> Array:
    products = np.empty(len(rows))
    for position, row in enumerate(rows):
        span = slice(starts[row], starts[row + 1])
        products[position] = _dot(values[span], columns[span], weights)
    return products


@kernel("(f4[::1], u4[::1], i4[::1], i8[::1], f8[::1], f8[::1])")
def _add_rows(values: Array, columns: Array, starts: Array, rows: Array, factors: Array, total: Array) -> None:
    for position, row in enumerate(rows):
        span = slice(starts[row], starts[row + 1])
        _add(values[span], columns[span], factors[position], total)


@kernel("(f4[::1], u4[::1], i4[::1], f8[::1], f8, f8[::1], f8, i8[::1], f8[::1], i8, i8, f8[::1], f8[::1])")
def _descend(
    values: Array,
    columns: Array,
    starts: Array,
    along: Array,
    damping: float,
    curvature: Array,
    ridge: float,
    rows: Array,
    signs: Array,
    seed: int,
    passes: int,
    duals: Array,
    weights: Array,
) -> bool:
    np.random.seed(seed)  # noqa: NPY002 (numba's own generator)
    for row in rows:
        if duals[row] > 0:
            span = slice(starts[row], starts[row + 1])
            _add(values[span], columns[span], duals[row] * signs[row], weights)
    lag = 0.0  # the held weight along the mean less the plain one; it vanishes at the optimum
    active, visits, goal, margin = len(rows), 0, 0.3, 0.3
    while visits < passes * len(rows):
        is_full_pass = active == len(rows)
        np.random.shuffle(rows[:active])  # noqa: NPY002
        visits += active + 1
        worst, position = 0.0, 0
        while position < active:
            row = rows[position]
            span = slice(starts[row], starts[row + 1])
            held = along[row] * lag
            gradient = signs[row] * (_dot(values[span], columns[span], weights) + held) - 1 + ridge * duals[row]
            if duals[row] == 0 and gradient > margin:  # well outside the margin: it rests until the next full pass
                active -= 1
                rows[position], rows[active] = rows[active], row
                continue
            position += 1
            if duals[row] > 0 or gradient < 0:
                worst = max(worst, abs(gradient), abs(held))
                change = max(-duals[row], -gradient / curvature[row])
                duals[row] += change
                _add(values[span], columns[span], change * signs[row], weights)
                lag -= damping * change * signs[row] * along[row]
        lag *= damping
        margin = min(0.3, worst)
        if is_full_pass:
            if worst < TOLERANCE:
                return True
            goal = max(TOLERANCE / 2, worst / 10)
        elif worst < goal:
            active = len(rows)
    return False
