"""BatchBench's summaries of the clusterings over gene fractions."""

import numpy as np
import pandas as pd

RESULT = ["experiment", "dataset", "split", "method", "settings", "clustering"]
_BOUNDS = (("ari", "upper"), ("vi", "lower"))


def clustering_summaries(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """`best_clusterings` and `gene_fraction_correlations`, if there is a table `clusterings`."""
    if "clusterings" not in tables:
        return {}
    runs = tables["clusterings"].astype({"ari": float, "vi": float, "gene_fraction": float}).dropna(subset="ari")
    if runs.empty:
        return {}
    best = _best(runs)
    correlations = [
        (*names, *(_pearson(rows[f"{metric}_gene_fraction"], rows[f"{metric}_{end}_bound"]) for metric, end in _BOUNDS))
        for names, rows in best.groupby(["experiment", "clustering"], sort=False)
    ]
    columns = ["experiment", "clustering", "ari_correlation", "vi_correlation"]
    return {"best_clusterings": best, "gene_fraction_correlations": pd.DataFrame(correlations, columns=columns)}


def _best(runs: pd.DataFrame) -> pd.DataFrame:
    """The labels choose the fraction, so the values are bounds. Ties go to the larger fraction."""
    runs = runs.sort_values("gene_fraction", ascending=False, kind="stable")
    groups = runs.groupby(RESULT, sort=False)
    highest, lowest = runs.loc[groups["ari"].idxmax()], runs.loc[groups["vi"].idxmin()]
    best = highest[RESULT].assign(
        ari_upper_bound=highest["ari"],
        ari_gene_fraction=highest["gene_fraction"],
        vi_lower_bound=lowest["vi"].to_numpy(),
        vi_gene_fraction=lowest["gene_fraction"].to_numpy(),
        ari_trend=[_pearson(rows["gene_fraction"], rows["ari"]) for _, rows in groups],
    )
    on_data = best.groupby(["experiment", "dataset"])["vi_lower_bound"]
    least, most = on_data.transform("min"), on_data.transform("max")
    return best.assign(vi_min_max=(best["vi_lower_bound"] - least) / (most - least)).sort_index(ignore_index=True)


def _pearson(fractions: pd.Series, scores: pd.Series) -> float:
    """Only matrices have fractions. Undefined if either side is constant."""
    scores = scores[fractions.notna()]
    return float(fractions.corr(scores)) if min(fractions.nunique(), scores.nunique()) > 1 else np.nan
