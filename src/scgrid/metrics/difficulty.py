"""The first study's measures of a data set and of marker genes."""

import numpy as np

from scgrid.core.types import Array


def nearest_populations(means: Array) -> tuple[Array, Array]:
    """For each row of populations x genes, the other row with the highest Pearson correlation, and that value.

    The mean of the values is the complexity of Abdelaal et al. 2019: at most 1, and higher is harder.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = np.nan_to_num(np.corrcoef(means), nan=-np.inf, neginf=-np.inf)
    np.fill_diagonal(correlations, -np.inf)
    best = correlations.max(axis=1)
    return correlations.argmax(axis=1), np.where(np.isfinite(best), best, np.nan)


def beta_scores(shares: Array) -> Array:
    """Hodge et al.'s beta of each gene, from the populations x genes shares of cells that express it.

    From 0 to 1, where the gene is wholly on or wholly off in each population.
    """
    squares, distances = np.zeros((2, shares.shape[1]))
    for population in shares:
        differences = np.abs(shares - population)
        squares += (differences**2).sum(axis=0)
        distances += differences.sum(axis=0)
    return squares / (distances + 1e-10)
