"""Scores of predicted against true populations. All lie in [0, 1]."""

import numpy as np
import pandas as pd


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
