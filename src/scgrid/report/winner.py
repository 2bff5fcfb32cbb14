"""The classifier that a result folder recommends."""

from typing import Any

import pandas as pd

from scgrid.core.errors import InputError
from scgrid.core.hashing import canonical
from scgrid.grid.plan import Entry
from scgrid.report.choice import has_settings, named, require_one_case
from scgrid.report.display import case_title
from scgrid.report.findings import Findings


def best_classifier(findings: Findings, settings: dict[str, Any], **names: str | None) -> tuple[Entry, list[str]]:
    """The best entry with this `experiment`, `dataset` and `method` and these settings, and what to know of it."""
    plan, rows = findings.plan, findings.standings
    entries = [plan.entries[position] for position in sorted(rows["entry"])]
    if not (classifiers := [entry for entry in entries if entry.task == "classify"]):
        raise InputError(f"{findings.store.folder} holds no comparison of classifiers.")
    if not (matches := [entry for entry in named(classifiers, **names) if has_settings(entry, settings)]):
        raise InputError(f"No result has the settings {canonical(settings)}.")
    require_one_case(matches, "The folder has a winner for each of several comparisons.")
    chosen = set(map(id, matches))
    rows = rows[[id(plan.entries[position]) in chosen for position in rows["entry"]]]
    usable = rows[rows["score"].notna() & ((rows["standing"] == "ranked") | (names.get("method") is not None))]
    if usable.empty:
        raise InputError(f"No such classifier in {findings.store.folder} has finished with a score.")
    best = usable.iloc[0]
    return plan.entries[best["entry"]], _notes(findings, best)


def _notes(findings: Findings, row: pd.Series) -> list[str]:
    place = case_title(findings.plan.cases[row["case"]])
    rank = "the winner" if row["gap"] == 0 and row["standing"] == "ranked" else "not the winner"
    notes = [f"{row['label']} is {rank} of {place}, with a macro F1 of {row['score']:.3f}."]
    if (findings.standings_of(row["case"])["standing"] == "pending").any():
        notes.append("That comparison has not finished, so its winner may change.")
    return notes
