"""Multinomial regression with glmnet's grouped elastic-net penalty: a feature enters for all classes at once."""

from collections.abc import Iterator

import numpy as np

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import dense

TOLERANCE = 1e-3
"""On the optimality conditions, in units of each feature's standard deviation."""
MOST_STEPS = 2000


def grouped_net_path(
    matrix: Matrix, codes: Array, weights: Array, *, penalties: Array, lasso_share: float, tolerance: float = TOLERANCE
) -> Iterator[tuple[Array, Array]]:
    """Features x classes coefficients and the intercepts for each row of `penalties`, each fit starting the next.

    It minimises the weighted mean log loss plus, for each feature's coefficients b,
    penalty x (lasso_share x |b| + (1 - lasso_share) / 2 x |b|^2).
    """
    weights = weights / weights.sum()
    columns = matrix.tocsc()
    means = weights @ columns
    spreads = np.sqrt(np.maximum(weights @ columns.power(2, np.float64) - means**2, 0))
    spreads[spreads <= 1e-6 * np.abs(means)] = np.inf  # a constant feature never enters
    targets = (codes == np.arange(codes.max() + 1)[:, None]).astype(np.float32)
    solver = _Solver(targets, weights.astype(np.float32), tolerance)
    active = np.zeros(0, np.int64)
    pull = np.zeros(len(means))
    for position, penalty in enumerate(penalties):
        lasso, ridge = lasso_share * penalty / spreads, (1 - lasso_share) * penalty / spreads**2
        entering = np.flatnonzero(pull > lasso + tolerance)
        while True:
            entering = np.setdiff1d(entering, active)
            if len(entering):
                solver.add((dense(columns[:, entering].T) - means[entering, None]) / spreads[entering, None])
                active = np.append(active, entering)
            if solver.solve(np.append(0, lasso[active]), np.append(0, ridge[active])) or not position:
                pull = np.linalg.norm(columns.T @ solver.residuals.T, axis=1) / spreads
                pull[active] = 0
            entering = np.setdiff1d(np.flatnonzero(pull > lasso + tolerance), active)
            if not len(entering):
                break
        coefficients = np.zeros((len(means), len(targets)))
        coefficients[active] = solver.coefficients[:, 1:].T / spreads[active, None]
        yield coefficients, solver.coefficients[:, 0] - means @ coefficients


class _Solver:
    """Accelerated proximal gradient steps on standardised features, the first of which is the constant 1."""

    def __init__(self, targets: Array, weights: Array, tolerance: float) -> None:
        self.targets, self.weights, self.tolerance = targets, weights, tolerance
        self.features = np.ones((1, len(weights)), np.float32)
        self.coefficients = np.zeros((len(targets), 1), np.float32)
        self.residuals = np.zeros_like(targets)
        self.curvature = 1.0

    def add(self, features: Array) -> None:
        self.features = np.vstack([self.features, features], dtype=np.float32)
        self.coefficients = np.pad(self.coefficients, ((0, 0), (0, len(features))))

    def solve(self, lasso: Array, ridge: Array) -> bool:
        """Whether the coefficients had to move."""
        lasso, ridge = lasso.astype(np.float32), ridge.astype(np.float32)
        current = ahead = self.coefficients
        logits = logits_ahead = current @ self.features
        momentum = 0
        for count in range(MOST_STEPS):
            probabilities = np.exp(logits_ahead - logits_ahead.max(axis=0))
            probabilities /= probabilities.sum(axis=0)
            self.residuals = (probabilities - self.targets) * self.weights
            gradient = self.residuals @ self.features.T
            while True:
                moved = _shrunk(ahead - gradient / self.curvature, lasso / self.curvature, ridge / self.curvature)
                step = moved - ahead
                if np.abs(step * (self.curvature + ridge)).max() < self.tolerance:
                    self.coefficients = moved
                    return count > 0
                change = step @ self.features
                weighted = probabilities * change
                bend = ((weighted * change).sum(axis=0) - weighted.sum(axis=0) ** 2) @ self.weights
                if (needed := float(bend / np.vdot(step, step))) <= self.curvature:
                    break
                self.curvature = 1.5 * needed
            # The loss flattens as the classes separate, so the step is allowed to grow again.
            self.curvature *= 0.9
            momentum = 0 if np.vdot(step, moved - current) < 0 else momentum + 1
            share, new_logits = momentum / (momentum + 3), logits_ahead + change
            ahead, logits_ahead = moved + share * (moved - current), new_logits + share * (new_logits - logits)
            current, logits = moved, new_logits
        self.coefficients = current
        return True


def _shrunk(coefficients: Array, lasso: Array, ridge: Array) -> Array:
    lengths = np.sqrt(np.einsum("ij,ij->j", coefficients, coefficients))
    return coefficients * (np.maximum(lengths - lasso, 0) / (np.maximum(lengths, 1e-30) * (1 + ridge)))
