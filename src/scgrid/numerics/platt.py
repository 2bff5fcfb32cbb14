"""Platt scaling: from decision values to probabilities."""

import numpy as np
from scipy.special import expit

from scgrid.core.types import Array


def fit_platt(scores: Array, is_positive: Array) -> tuple[float, float]:
    """Slope and offset of expit(slope * score + offset), by Newton steps with backtracking (Lin et al. 2007)."""
    positives = is_positive.sum()
    negatives = len(scores) - positives
    targets = np.where(is_positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    design = np.column_stack([scores, np.ones(len(scores))])

    def loss(parameters: Array) -> float:
        logits = design @ parameters
        return float(np.logaddexp(0, logits).sum() - targets @ logits)

    parameters = np.array([0, np.log((positives + 1) / (negatives + 1))])
    for _ in range(100):
        fitted = expit(design @ parameters)
        gradient = (fitted - targets) @ design
        if np.abs(gradient).max() < 1e-6:
            break
        step = np.linalg.solve(design.T * (fitted * (1 - fitted)) @ design + 1e-12 * np.eye(2), gradient)
        current = loss(parameters)
        while loss(parameters - step) > current + 1e-12 * abs(current):
            step /= 2
        parameters -= step
    return float(parameters[0]), float(parameters[1])
