"""The figures that every case has."""

from collections.abc import Iterator

import numpy as np

from scgrid.report.figures.case_view import CaseView
from scgrid.report.figures.figure import Figure, present, series
from scgrid.report.ranking import SCORES


def ranking_figures(view: CaseView) -> Iterator[Figure]:
    score = SCORES[view.info.task]
    rows = view.rows[view.rows["score"].notna()]
    if rows.empty:
        return
    is_ranked = rows["standing"] == "ranked"
    kinds = np.select([rows["tied_with_best"].eq(True), is_ranked], ["best, or tied with it", "ranked"], "not ranked")
    table = rows[["method", score, "low", "high"]].assign(standing=kinds)
    caption = (
        "Scores with 95% intervals. Ties come from paired differences, so methods whose intervals overlap may differ."
    )
    yield Figure("Ranking", caption, "intervals", table, {"value": score})
    rows = rows[rows["standing"] != "control"]
    if len(rows) > 1 and (costs := present(rows, "seconds", "peak_mb")):
        caption = "Upper left is best. Time is summed over the splits, and memory is their largest."
        pairs = [(cost, score) for cost in costs]
        yield series(
            "Score against time and memory", caption, rows[["method", score, *costs]], *pairs, lines=False, log=costs
        )
