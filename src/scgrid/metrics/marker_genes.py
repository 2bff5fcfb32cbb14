"""Marker genes as Seurat 3's `FindMarkers` finds them, and how far several sets of them agree."""

from collections import Counter

import numpy as np
import pandas as pd
from scipy.special import ndtr

from scgrid.core.types import Array, Matrix
from scgrid.numerics.blocks import dense, row_blocks, row_slices
from scgrid.numerics.ranks import rank_rows
from scgrid.numerics.statistics import moments, one_hot

FEWEST_CELLS, ALPHA = 3, 0.05


def can_be_tested(sizes: Array) -> Array:
    return (sizes >= FEWEST_CELLS) & (sizes.sum() - sizes >= FEWEST_CELLS)


def find_markers(logs: Matrix, types: Array, *, min_log_fold_change: float, min_share: float) -> pd.DataFrame:
    """Each type against all other cells, on ln(1+x): `type`, `column`, `log_fold_change`, `p_adjusted`.

    Genes that are lower in the type count too. The adjustment is Bonferroni's, over all genes.
    """
    sizes = np.bincount(types)
    totals = np.zeros((2, len(sizes), logs.shape[1]))
    for rows, block in row_blocks(logs):
        part = moments(np.expm1(block), types[rows], len(sizes))
        totals += (part.sums, part.detected)
    means, shares = totals / np.maximum(sizes, 1)[:, None]
    rest_means, rest_shares = (totals.sum(axis=1, keepdims=True) - totals) / np.maximum(len(types) - sizes, 1)[:, None]
    changes = np.log1p(means) - np.log1p(rest_means)
    detected = np.maximum(shares, rest_shares).round(3) > min_share
    codes, columns = np.nonzero(detected & (np.abs(changes) > min_log_fold_change) & can_be_tested(sizes)[:, None])
    tested, positions = np.unique(columns, return_inverse=True)
    adjusted = _rank_sum_p(logs[:, tested], types, sizes)[codes, positions] * logs.shape[1]
    found = {"type": codes, "column": columns, "log_fold_change": changes[codes, columns], "p_adjusted": adjusted}
    return pd.DataFrame(found)[adjusted < ALPHA]


def _rank_sum_p(values: Matrix, types: Array, sizes: Array) -> Array:
    """Types x genes two-sided Wilcoxon p-values, corrected for ties and continuity. A gene is ranked once."""
    cells, indicator = len(types), one_hot(types, len(sizes)).T
    p_values = np.empty((len(sizes), values.shape[1]))
    for genes in row_slices(values.shape[1], cells):
        ranks = rank_rows(dense(values[:, genes]).T) - (cells + 1) / 2
        variances = np.outer(sizes * (cells - sizes), (ranks**2).sum(axis=1)) / (cells * (cells - 1.0))
        excess = np.maximum(np.abs(indicator @ ranks.T) - 0.5, 0)
        p_values[:, genes] = 2 * ndtr(-excess / np.sqrt(np.maximum(variances, 1e-300)))
    return p_values


def recall(merged: set[int], per_batch: list[set[int]]) -> float:
    """The share of the markers of more than half the batches that are in `merged`."""
    votes = Counter(gene for markers in per_batch for gene in markers)
    common = {gene for gene, count in votes.items() if 2 * count > len(per_batch)}
    return len(common & merged) / len(common) if common else np.nan


def multiple_site_jaccard(sets: list[set[int]]) -> float:
    """(A/U - 1) / (T - 1) for T sets of summed size A and a union of U: 1 if all are equal, 0 if disjoint.

    It is the Jaccard form of Diserud and Ødegaard's (2007) measure, and the ordinary index for two sets.
    """
    union = len(set().union(*sets))
    return (sum(map(len, sets)) / union - 1) / (len(sets) - 1) if union else np.nan
