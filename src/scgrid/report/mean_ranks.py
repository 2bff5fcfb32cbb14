"""The ranking of an experiment's methods over its data sets."""

import json

import numpy as np
import pandas as pd
from scipy.special import ndtri

from scgrid.core.hashing import canonical
from scgrid.grid.entry_labels import varying_labels
from scgrid.grid.plan import Plan
from scgrid.metrics.intervals import gap_level

COLUMNS = ["experiment", "method", "settings", "label", "datasets", "mean_rank", "mean_score", "tied_with_best"]


def mean_ranks(plan: Plan, standings: pd.DataFrame) -> pd.DataFrame:
    """Only methods with a score in every case that has one are ranked, so that none gains by missing a hard one."""
    scored = standings[(standings["standing"] == "ranked") & standings["score"].notna()]
    # A design across data sets names all of them as the case's data set; the one tested on is the replicate.
    scored = scored.assign(
        dataset=[plan.cases[case].axes.get("test", plan.cases[case].dataset) for case in scored["case"]]
    )
    tables = [_of_experiment(plan, rows) for _, rows in scored.groupby("experiment", sort=False) if _spans(rows)]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)


def _spans(rows: pd.DataFrame) -> bool:
    return bool(rows["dataset"].nunique() > 1)


def _of_experiment(plan: Plan, rows: pd.DataFrame) -> pd.DataFrame:
    own_settings = [
        canonical({name: value for name, value in json.loads(text).items() if name not in plan.cases[case].axes})
        for text, case in zip(rows["settings"], rows["case"], strict=True)
    ]
    scores = rows.assign(settings=own_settings).pivot(
        index=["method", "settings"], columns=["dataset", "case"], values="score"
    )
    whole = scores.dropna()

    def mean_over_datasets(values: pd.DataFrame) -> pd.Series:
        return values.T.groupby("dataset").mean().mean()

    table = pd.DataFrame(
        {
            "datasets": scores.notna().T.groupby("dataset").all().sum(),
            "mean_rank": mean_over_datasets(whole.rank(ascending=False)),
            "mean_score": mean_over_datasets(whole),
        }
    )
    # Friedman's standard error of a difference between two mean ranks.
    error = np.sqrt(len(whole) * (len(whole) + 1) / (6 * rows["dataset"].nunique()))
    gaps = table["mean_rank"] - table["mean_rank"].min()
    table["tied_with_best"] = (gaps <= ndtri(gap_level(len(whole))) * error).astype(object).where(gaps.notna(), None)
    table = table.reset_index().sort_values(["mean_rank", "mean_score"], ascending=[True, False])
    names = zip(table["method"], table["settings"], strict=True)
    labels = varying_labels([(method, method, json.loads(text)) for method, text in names])
    return table.assign(experiment=rows["experiment"].iloc[0], label=labels)[COLUMNS]
