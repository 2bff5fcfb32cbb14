"""Scores of predicted against true populations. All lie in [0, 1]."""

import numpy as np
import pandas as pd

from scgrid.core.types import Array


def confusion(truth: pd.Series, predicted: pd.Series) -> pd.DataFrame:
    """Rows of `truth, predicted, cells` for the pairs that occur. A rejected cell's prediction is missing."""
    pairs = pd.DataFrame({"truth": truth, "predicted": predicted})
    return pairs.groupby(["truth", "predicted"], dropna=False, observed=True).size().reset_index(name="cells")


def population_scores(counts: pd.DataFrame) -> pd.DataFrame:
    """Per true population of a `confusion` table.

    `f1` counts a rejected cell as a miss. `f1_labelled` leaves rejected cells out, as Abdelaal et al. do,
    and is 0 for a wholly rejected population.
    """
    truth, predicted = (counts[column].to_numpy(object, na_value=None) for column in ("truth", "predicted"))
    populations = pd.Index(sorted(set(truth)), dtype=object)

    def total(names: np.ndarray, chosen: np.ndarray | bool = True) -> np.ndarray:
        codes = populations.get_indexer(names)
        keep = (codes >= 0) & chosen
        return np.bincount(codes[keep], counts["cells"].to_numpy()[keep], len(populations)).astype(int)

    cells, called = total(truth), total(predicted)
    correct, rejected = total(truth, truth == predicted), total(truth, pd.isna(predicted))
    return pd.DataFrame(
        {
            "population": populations,
            "cells": cells,
            "correct": correct,
            "rejected": rejected,
            "f1": 2 * correct / (cells + called),
            "f1_labelled": 2 * correct / np.maximum(cells - rejected + called, 1),
        }
    )


def overall_scores(populations: pd.DataFrame) -> dict[str, float]:
    """From `population_scores`. Higher is better, except for `unlabeled_fraction`."""
    cells = populations["cells"].sum()
    return {
        "macro_f1": float(populations["f1"].mean()),
        "median_f1": float(populations["f1_labelled"].median()),
        "accuracy": float(populations["correct"].sum() / cells),
        "unlabeled_fraction": float(populations["rejected"].sum() / cells),
    }


def macro_f1_jackknife(truth: pd.Series, predicted: pd.Series, units: Array) -> Array:
    """`macro_f1` with each unit left out in turn. Units are numbered from 0, and there are two or more."""
    codes, populations = pd.factorize(truth)
    calls = pd.Index(populations, dtype=object).get_indexer(predicted.to_numpy(object, na_value=None))
    shape = (units.max() + 1, len(populations))

    def without_each_unit(columns: Array, chosen: Array) -> Array:
        counts = np.bincount(units[chosen] * shape[1] + columns[chosen], minlength=shape[0] * shape[1]).reshape(shape)
        return counts.sum(axis=0) - counts

    cells, called = without_each_unit(codes, codes >= 0), without_each_unit(calls, calls >= 0)
    f1 = 2 * without_each_unit(codes, codes == calls) / np.maximum(cells + called, 1)
    return f1.sum(axis=1) / (cells > 0).sum(axis=1)
