"""The results of a plan as long tables."""

from collections import defaultdict
from typing import Any

import pandas as pd

from scgrid.core.hashing import canonical
from scgrid.grid.plan import Part
from scgrid.grid.summary import EntrySummary, Outcomes, PartSummary
from scgrid.report.clusterings import clustering_summaries

IDENTITY = ["experiment", "dataset", "split", "method", "settings"]


def _parts(summaries: list[EntrySummary]) -> list[tuple[tuple[str, ...], PartSummary]]:
    rows: list[tuple[tuple[str, ...], PartSummary]] = []
    for summary in summaries:
        entry, settings = summary.entry, canonical(summary.entry.settings)
        rows += [((entry.experiment, entry.dataset, p.split, entry.method, settings), p) for p in summary.parts]
    return rows


def _case_parts(outcomes: Outcomes) -> list[tuple[tuple[str, ...], PartSummary]]:
    """Results about a case as a whole; their method is empty."""
    cases = [case for case in outcomes.plan.cases if case.scores]
    return [
        ((c.experiment, c.dataset, "all", "", canonical(c.axes)), outcomes.part(Part("all", [], c.scores)))
        for c in cases
    ]


def results_table(summaries: list[EntrySummary], outcomes: Outcomes) -> pd.DataFrame:
    parts = _parts(summaries) + _case_parts(outcomes)
    rows = [(*identity, *item) for identity, part in parts for item in part.metrics.items()]
    return pd.DataFrame(rows, columns=[*IDENTITY, "metric", "value"])


def detail_tables(outcomes: Outcomes, summaries: list[EntrySummary]) -> dict[str, pd.DataFrame]:
    """The tables that tasks made, such as `populations` and `confusion`, each stacked over all results."""
    rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for identity, part in _parts(summaries) + _case_parts(outcomes):
        for name, columns in part.tables.items():
            names = [*IDENTITY, *columns]
            rows[name] += [dict(zip(names, identity + row, strict=True)) for row in zip(*columns.values(), strict=True)]
    tables = {name: pd.DataFrame(table) for name, table in rows.items() if table}
    return tables | clustering_summaries(tables)
