"""95% intervals of scores, and of each method's gap to the best, from replicates that all methods share."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtrit

from scgrid.core.types import Array

ALPHA = 0.05


@dataclass(frozen=True)
class Estimate:
    """A score, averaged over seeds, with what its uncertainty is made of."""

    score: float
    deviations: Array | None = None
    """One for each replicate, scaled so that their squares sum to the sampling variance."""
    floor: float = 0.0
    """Variance that the replicates cannot show."""
    seed_variance: float = 0.0
    """Of the mean over seeds."""
    seeds: int = 1

    @classmethod
    def from_jackknife(cls, score: float, replicates: Array, population_sizes: Array) -> Self:
        """Of a macro F1. A population without an error varies in no replicate, so each is charged one more error."""
        count, sizes = len(replicates), np.asarray(population_sizes, float)
        floor = float(np.sum((1 / (2 * sizes * len(sizes))) ** 2))
        return cls(score, (replicates - replicates.mean()) * np.sqrt((count - 1) / count), floor)

    @classmethod
    def from_subsamples(cls, score: float, replicates: Array, fraction: float) -> Self:
        """From subsamples of this share of the cells, drawn without replacement; 1 stands for a bootstrap."""
        scale = 1 if fraction >= 1 else fraction / (1 - fraction)
        return cls(score, (replicates - replicates.mean()) * np.sqrt(scale / (len(replicates) - 1)))

    @classmethod
    def over_seeds(cls, runs: list[Self]) -> Self:
        scores = np.array([run.score for run in runs])
        shared = [run.deviations for run in runs if run.deviations is not None]
        is_paired = len(shared) == len(runs) and len({len(values) for values in shared}) == 1
        spread = float(scores.var(ddof=1)) / len(runs) if len(runs) > 1 else 0.0
        return cls(
            float(scores.mean()), np.mean(shared, axis=0) if is_paired else None, runs[0].floor, spread, len(runs)
        )

    def interval(self) -> tuple[float, float]:
        """For a score in [0, 1]. Near either end it reaches further towards the middle, as Wilson's does."""
        if self.deviations is None:
            return np.nan, np.nan
        margin, score = _margin(self.deviations, [self], 1 - ALPHA / 2), self.score
        if not 0 < score < 1:
            return max(0.0, score - margin), min(1.0, score + margin)
        # The lean is capped: a mean of scores near 0 or 1 is not as skewed as one proportion.
        lean = np.clip(margin**2 / (score * (1 - score)) * (0.5 - score), -margin / 2, margin / 2)
        return max(0.0, score - margin + min(lean, 0)), min(1.0, score + margin + max(lean, 0))

    def gap_to(self, best: Self, contenders: int) -> tuple[float, float]:
        """The paired interval of `best.score - score`, widened because the best was picked among `contenders`."""
        if self.deviations is None or best.deviations is None or len(self.deviations) != len(best.deviations):
            return np.nan, np.nan
        margin = _margin(best.deviations - self.deviations, [self, best], gap_level(contenders))
        return best.score - self.score - margin, best.score - self.score + margin


def gap_level(contenders: int) -> float:
    """The quantile at which a truly best method is called worse than any other 5% of the time (Bonferroni)."""
    return 1 - ALPHA / max(2, contenders - 1)


def _margin(deviations: Array, estimates: list[Estimate], level: float) -> float:
    """A t quantile times the standard error, with Welch and Satterthwaite's degrees of freedom."""
    sampling = float(deviations @ deviations) + max(estimate.floor for estimate in estimates)
    parts = [(sampling, len(deviations) - 1), *((e.seed_variance, e.seeds - 1) for e in estimates if e.seeds > 1)]
    variance = sum(part for part, _ in parts)
    if variance == 0:
        return 0.0
    freedom = 1 / sum((part / variance) ** 2 / degrees for part, degrees in parts)
    return float(stdtrit(freedom, level) * np.sqrt(variance))
