"""One case's results in the forms that figures take."""

from collections.abc import Iterator

import pandas as pd

from scgrid.grid.summary import EntrySummary
from scgrid.report.findings import Findings


class CaseView:
    def __init__(self, findings: Findings, case: int) -> None:
        self.findings, self.info = findings, findings.plan.cases[case]
        rows = findings.standings_of(case)
        self.rows = rows.drop(columns="method").rename(columns={"label": "method"})
        """The standings, with the short label as `method`."""
        self.contenders = self.rows[self.rows["standing"] != "control"]

    def summaries(self, rows: pd.DataFrame) -> Iterator[tuple[str, EntrySummary]]:
        """Of several seeds, the first."""
        return ((label, self.findings.summaries[at]) for label, at in zip(rows["method"], rows["entry"], strict=True))

    def table(self, name: str, rows: pd.DataFrame) -> pd.DataFrame:
        """These methods' tables of this name over all splits, stacked; empty if none has one."""
        tables = []
        for label, summary in self.summaries(rows):
            parts = summary.parts if self.info.task == "integrate" else [summary.overall]
            tables += [pd.DataFrame({"method": label} | part.tables[name]) for part in parts if name in part.tables]
        tables = [table.dropna(axis=1, how="all") for table in tables if len(table)]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
