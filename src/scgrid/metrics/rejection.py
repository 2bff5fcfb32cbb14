"""How well a confidence tells right from wrong labels, and known from unseen populations."""

import numpy as np
import pandas as pd

from scgrid.core.types import Array

CURVE_POINTS = 20
CALIBRATION_BINS = 10


def auroc(scores: Array, positive: Array) -> float:
    """The chance that a positive cell scores above a negative one; a tie counts half. 0.5 is guessing."""
    ranks, count = pd.Series(scores).rank().to_numpy(), int(positive.sum())
    return float((ranks[positive].mean() - (count + 1) / 2) / (len(scores) - count))


def risk_coverage(confidence: Array, correct: Array) -> tuple[pd.DataFrame, float]:
    """The error rate (`risk`) among the surest cells against their share (`coverage`), and its mean over all shares.

    Lower is better. Cells of equal confidence share their errors, so their order does not matter.
    """
    _, level, sizes = np.unique(-confidence, return_inverse=True, return_counts=True)
    errors = np.repeat(np.bincount(level, ~correct) / sizes, sizes)
    risks = np.cumsum(errors) / np.arange(1, len(errors) + 1)
    kept = np.unique(-(-np.arange(1, CURVE_POINTS + 1) * len(errors) // CURVE_POINTS))
    return pd.DataFrame({"coverage": kept / len(errors), "risk": risks[kept - 1]}), float(risks.mean())


def calibration(probability: Array, correct: Array) -> pd.DataFrame:
    """The mean stated `confidence`, the `accuracy` and the `cells` in each tenth of [0, 1] that has cells."""
    bins = np.searchsorted(np.linspace(0, 1, CALIBRATION_BINS + 1)[1:-1], probability)
    grouped = pd.DataFrame({"confidence": probability, "accuracy": correct}).groupby(bins)
    return grouped.mean().assign(cells=grouped.size()).reset_index(drop=True)


def calibration_error(bins: pd.DataFrame) -> float:
    """The expected calibration error of a `calibration` table, in [0, 1]; lower is better."""
    return float(np.average((bins["confidence"] - bins["accuracy"]).abs(), weights=bins["cells"]))
