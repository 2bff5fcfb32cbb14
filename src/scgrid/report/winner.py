"""The classifier that a result folder recommends."""

from typing import Any

import pandas as pd

from scgrid.core.errors import InputError, unknown
from scgrid.core.hashing import canonical
from scgrid.grid.plan import Entry
from scgrid.report.display import case_title
from scgrid.report.findings import Findings
from scgrid.report.settings_option import has_settings


def best_classifier(findings: Findings, settings: dict[str, Any], **names: str | None) -> tuple[Entry, list[str]]:
    """The best entry with this `experiment`, `dataset` and `method` and these settings, and what to know of it."""
    plan, rows = findings.plan, findings.standings
    rows = rows[rows["case"].isin([index for index, case in enumerate(plan.cases) if case.task == "classify"])]
    if rows.empty:
        raise InputError(f"{findings.store.folder} holds no comparison of classifiers.")
    for field, name in names.items():
        if name is not None:
            if name not in set(rows[field]):
                raise InputError(unknown(field, name, rows[field].unique()))
            rows = rows[rows[field] == name]
    rows = rows[[has_settings(plan.entries[entry], settings) for entry in rows["entry"]]]
    if rows.empty:
        raise InputError(f"No result has the settings {canonical(settings)}.")
    if rows["case"].nunique() > 1:
        cases = (plan.cases[index] for index in rows["case"].unique()[:30])
        options = [
            f"  --experiment {case.experiment} --dataset {case.dataset}"
            + (f" --settings '{canonical(case.axes)}'" if case.axes else "")
            for case in cases
        ]
        raise InputError("\n".join(["The folder has a winner for each of these. Choose one:", *options]))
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
