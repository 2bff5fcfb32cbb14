"""The results of a plan as long tables."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from scgrid.core.hashing import canonical
from scgrid.grid.summary import EntrySummary, Outcomes, PartSummary
from scgrid.report.clusterings import clustering_summaries

IDENTITY = ["experiment", "dataset", "split", "method", "settings"]


def _parts(outcomes: Outcomes, summaries: list[EntrySummary]) -> Iterator[tuple[tuple[str, ...], PartSummary]]:
    """Each with its `IDENTITY`. Results about a case as a whole come last, and their method is empty."""
    for summary in summaries:
        entry, settings = summary.entry, canonical(summary.entry.settings)
        for part in summary.parts:
            yield (entry.experiment, entry.dataset, part.split, entry.method, settings), part
    for case in outcomes.plan.cases:
        part = outcomes.case(case)
        yield (case.experiment, case.dataset, part.split, "", canonical(case.axes)), part


def results_table(outcomes: Outcomes, summaries: list[EntrySummary]) -> pd.DataFrame:
    rows = [(*identity, *item) for identity, part in _parts(outcomes, summaries) for item in part.metrics.items()]
    return pd.DataFrame(rows, columns=[*IDENTITY, "metric", "value"])


def detail_tables(outcomes: Outcomes, summaries: list[EntrySummary]) -> dict[str, pd.DataFrame]:
    """The tables that tasks made, such as `populations` and `confusion`, each stacked over all results."""
    rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for identity, part in _parts(outcomes, summaries):
        for name, columns in part.tables.items():
            names = [*IDENTITY, *columns]
            rows[name] += [dict(zip(names, identity + row, strict=True)) for row in zip(*columns.values(), strict=True)]
    tables = {name: pd.DataFrame(table) for name, table in rows.items() if table}
    return tables | clustering_summaries(tables)
