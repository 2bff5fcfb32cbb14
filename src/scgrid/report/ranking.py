"""The ranking of each case's methods."""

import numpy as np
import pandas as pd

from scgrid.core.hashing import canonical
from scgrid.grid.labels import entry_labels
from scgrid.grid.summary import EntrySummary, Outcomes

SCORES = {"classify": "macro_f1", "integrate": "integration_score"}
SHOWN = {
    "classify": ["macro_f1", "median_f1", "accuracy", "unlabeled_fraction", "seconds", "peak_mb"],
    "integrate": ["integration_score", "batch_entropy", "cell_type_entropy", "seconds", "peak_mb"],
}
RANKING_COLUMNS = ["experiment", "dataset", "method", "settings", "score", "low", "high", "tied_with_best"]


def _standing(summary: EntrySummary) -> str:
    """`ranked`, or why it stands apart."""
    traits = summary.entry.traits
    reasons = {
        summary.status: summary.status != "done",
        "control": traits["control"],
        "uses labels": traits.get("uses_labels"),
        "mixes by construction": traits.get("mixes_by_construction"),
        "covers some populations": "covered_fraction" in summary.overall.metrics,
    }
    return next((reason for reason, holds in reasons.items() if holds), "ranked")


def standings(outcomes: Outcomes, summaries: list[EntrySummary]) -> pd.DataFrame:
    """A row for every entry, by case and best first, with its overall metrics.

    `case` and `entry` are positions in the plan's lists.
    """
    cases = {case.key: position for position, case in enumerate(outcomes.plan.cases)}
    labels = entry_labels([summary.entry for summary in summaries])
    rows = []
    for position, (summary, label) in enumerate(zip(summaries, labels, strict=True)):
        entry, metrics = summary.entry, summary.overall.metrics
        row = {
            "case": cases[entry.case_key],
            "entry": position,
            "experiment": entry.experiment,
            "dataset": entry.dataset,
            "method": entry.method,
            "settings": canonical(entry.settings),
            "label": label,
            "standing": _standing(summary),
            "reason": summary.overall.reason,
            "score": metrics.get(SCORES[entry.task], np.nan),
            "low": np.nan,
            "high": np.nan,
            "tied_with_best": None,
        }
        rows.append(metrics | row)
    table = pd.DataFrame(rows)
    order = np.lexsort((-table["score"], table["standing"] != "ranked", table["case"]))
    return table.iloc[order].reset_index(drop=True)


def ranking_table(table: pd.DataFrame) -> pd.DataFrame:
    """From `standings`: no controls, and a score only for the methods that are ranked."""
    controls = table["standing"] == "control"
    table = table.assign(score=table["score"].where(table["standing"] == "ranked"))
    return table.loc[~controls, [*RANKING_COLUMNS, "standing"]].reset_index(drop=True)
