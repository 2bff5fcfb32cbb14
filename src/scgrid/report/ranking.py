"""The ranking of each case's methods, with intervals and ties."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from scgrid.core.hashing import canonical
from scgrid.grid.entry_labels import entry_labels
from scgrid.grid.plan import Entry
from scgrid.grid.summary import EntrySummary, Outcomes
from scgrid.metrics.intervals import Estimate

SCORES = {"classify": "macro_f1", "integrate": "integration_score"}
SHOWN = {
    "classify": [
        "macro_f1",
        "median_f1",
        "accuracy",
        "unlabeled_fraction",
        "unseen_auroc",
        "unseen_rejected_fraction",
        "seconds",
        "peak_mb",
    ],
    "integrate": [
        "integration_score",
        "biology",
        "mixing",
        "batch_entropy",
        "cell_type_entropy",
        "scib_total",
        "seconds",
        "peak_mb",
    ],
}
SHOWN_WITHOUT_LABELS = ["batch_entropy", "ilisi", "pcr_comparison", "seconds", "peak_mb"]
_NUMBERS = ["score", "low", "high"]
_GAPS = ["gap", "gap_low", "gap_high"]
_IDENTITY = ["experiment", "dataset", "method", "settings"]
_MARKS = ["standing", "optimistic", "sees_query", "seeds", "resampled", "units"]
RANKING_COLUMNS = [*_IDENTITY, *_NUMBERS, "tied_with_best", *_GAPS, *_MARKS]


def standings(outcomes: Outcomes, summaries: list[EntrySummary]) -> pd.DataFrame:
    """A row for every method and settings, by case and best first, with its overall metrics.

    Entries that differ only in their seed share a row, with their means. `case` and `entry` (the first
    seed's) are positions in the plan's lists.
    """
    cases = {case.key: position for position, case in enumerate(outcomes.plan.cases)}
    replicated: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for position, entry in enumerate(summary.entry for summary in summaries):
        replicated[entry.case_key, entry.method, canonical(entry.settings | {"seed": None})].append(position)
    entries = [_with_all_seeds([summaries[position].entry for position in run]) for run in replicated.values()]
    by_case: dict[int, list[tuple[dict[str, Any], Estimate]]] = defaultdict(list)
    for positions, entry, label in zip(replicated.values(), entries, entry_labels(entries), strict=True):
        runs = [summaries[position] for position in positions]
        estimate = Estimate.over_seeds([_estimate(run) for run in runs])
        row = _row(entry, runs, estimate) | {"case": cases[entry.case_key], "entry": positions[0], "label": label}
        by_case[cases[entry.case_key]].append((row, estimate))
    rows = [row for case in sorted(by_case) for row in _compared(by_case[case])]
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=[*RANKING_COLUMNS, "case", "entry", "label"])


def ranking_table(table: pd.DataFrame) -> pd.DataFrame:
    """From `standings`: no controls, and numbers only for the methods that are ranked."""
    table = table.loc[table["standing"] != "control", RANKING_COLUMNS].reset_index(drop=True)
    table.loc[table["standing"] != "ranked", [*_NUMBERS, *_GAPS]] = np.nan
    return table


def lacks_labels(rows: pd.DataFrame) -> bool:
    """Whether one case's correctors were scored on mixing alone."""
    return bool(rows.reindex(columns=["score", "cell_type_entropy"]).isna().all(axis=None))


def _with_all_seeds(entries: list[Entry]) -> Entry:
    seeds = [entry.settings["seed"] for entry in entries]
    return replace(entries[0], settings=entries[0].settings | {"seed": seeds if len(seeds) > 1 else seeds[0]})


def _estimate(summary: EntrySummary) -> Estimate:
    metrics, tables = summary.overall.metrics, summary.overall.tables
    score = metrics.get(SCORES[summary.entry.task], np.nan)
    if "jackknife" in tables:
        sizes = np.array(tables["populations"]["cells"])
        return Estimate.from_jackknife(score, np.array(tables["jackknife"]["score"]), sizes)
    replicates = np.array(tables.get("replicates", {}).get("score", ()), float)
    if len(replicates) > 1 and np.isfinite(replicates).all():
        return Estimate.from_subsamples(score, replicates, metrics["replicate_fraction"])
    return Estimate(score)


def _row(entry: Entry, runs: list[EntrySummary], estimate: Estimate) -> dict[str, Any]:
    each = [run.overall.metrics for run in runs]
    shared = [name for name in each[0] if all(name in metrics for metrics in each)]
    low, high = estimate.interval()
    resampled = runs[0].overall.tables.get("jackknife", {}).get("resampled", ["subsamples"])[0]
    return {name: sum(metrics[name] for metrics in each) / len(each) for name in shared} | {
        "experiment": entry.experiment,
        "dataset": entry.dataset,
        "method": entry.method,
        "settings": canonical(entry.settings),
        "standing": _standing(runs),
        "reason": next((run.overall.reason for run in runs if run.overall.reason), ""),
        "score": estimate.score,
        "low": low,
        "high": high,
        "tied_with_best": None,
        **dict.fromkeys(_GAPS, np.nan),
        "optimistic": False,
        "sees_query": bool(entry.traits.get("sees_query")),
        "uses_labels": bool(entry.traits.get("uses_labels")),
        "correct_first": entry.settings.get("correct_first"),
        "seeds": len(runs),
        "resampled": "" if estimate.deviations is None else resampled,
        "units": 0 if estimate.deviations is None else len(estimate.deviations),
    }


def _standing(runs: list[EntrySummary]) -> str:
    """`ranked`, or why it stands apart."""
    traits, statuses = runs[0].entry.traits, {run.status for run in runs}
    status = "pending" if "pending" in statuses else "incomplete" if len(statuses) > 1 else runs[0].status
    reasons = {
        "control": traits["control"],
        status: status != "done",
        "uses labels": traits.get("uses_labels"),
        "mixes by construction": traits.get("mixes_by_construction"),
        "covers some populations": any("covered_fraction" in run.overall.metrics for run in runs),
    }
    return next((reason for reason, holds in reasons.items() if holds), "ranked")


def _compared(members: list[tuple[dict[str, Any], Estimate]]) -> list[dict[str, Any]]:
    """One case's rows, best first, each with its gap to the best."""
    members.sort(key=lambda member: (member[0]["standing"] != "ranked", -np.nan_to_num(member[1].score, nan=-np.inf)))
    ranked = [(row, estimate) for row, estimate in members if row["standing"] == "ranked" and np.isfinite(row["score"])]
    if ranked:
        best = ranked[0][1]
        for row, estimate in members:
            low, high = (0.0, 0.0) if estimate is best else estimate.gap_to(best, len(ranked))
            row |= {"gap": best.score - estimate.score, "gap_low": low, "gap_high": high}
    tried = Counter(row["method"] for row, _ in ranked)
    for row, _ in ranked:
        if row["gap"] == 0 or np.isfinite(row["gap_low"]):
            row["tied_with_best"] = bool(row["gap"] == 0 or row["gap_low"] <= 0)
        row["optimistic"] = tried.pop(row["method"], 0) > 1
    return [row for row, _ in members]
