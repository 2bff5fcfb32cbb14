"""The good / intermediate / poor summary of an experiment."""

import numpy as np
import pandas as pd

from scgrid.report.figures.figure import Figure, heatmap, present

GRADES = np.array(["poor", "intermediate", "good"])
# What a metric's mean over the cases must reach to be good, and to be intermediate.
CUT_OFFS = {
    "macro_f1": (0.9, 0.75),
    "median_f1": (0.95, 0.85),
    "unlabeled_fraction": (0.05, 0.2),
    "integration_score": (0.75, 0.6),
    "biology": (0.75, 0.6),
    "mixing": (0.7, 0.4),
    "seconds": (60, 600),
    "peak_mb": (2000, 8000),
}


def grades_figure(rows: pd.DataFrame) -> Figure:
    metrics = present(rows, *CUT_OFFS)
    # A method that lacks a case gets no grade, rather than one from the easier cases.
    by_method = rows.groupby("method", sort=False)[metrics]
    means = by_method.mean().where(by_method.count() == rows["case"].nunique())
    table = means.reset_index().melt("method", var_name="metric")
    good, fair = np.array([CUT_OFFS[metric] for metric in table["metric"]]).reshape(-1, 2).T
    sign = np.sign(good - fair)
    levels = (sign * table["value"] >= sign * good).astype(int) + (sign * table["value"] >= sign * fair)
    table = table.assign(level=levels.where(table["value"].notna()), grade=GRADES[levels])
    table.loc[table["value"].isna(), "grade"] = ""
    limits = [
        f"{name} {'≥' if CUT_OFFS[name][0] > CUT_OFFS[name][1] else '≤'} {CUT_OFFS[name][0]:g} / {CUT_OFFS[name][1]:g}"
        for name in metrics
    ]
    caption = f"Means over the cases. Good / intermediate: {'; '.join(limits)}. Blank: a result is missing."
    return heatmap("Summary", caption, table, "method", "metric", "level", text="grade", limits=(0, 2))
