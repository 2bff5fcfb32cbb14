"""A case's ranking as text, for the terminal and the page."""

import pandas as pd

from scgrid.grid.plan import CaseInfo
from scgrid.report.findings import Findings
from scgrid.report.ranking import SHOWN


def case_title(case: CaseInfo) -> str:
    axes = "".join(f", {name}={value}" for name, value in case.axes.items())
    return f"{case.experiment}: {case.dataset}{axes}"


def _number(metric: str, value: float) -> str:
    if pd.isna(value):
        return ""
    return {"seconds": f"{value:,.2f}", "peak_mb": f"{value:,.0f}"}.get(metric, f"{value:.3f}")


def ranking_text(findings: Findings, case: int) -> pd.DataFrame:
    rows = findings.standings[findings.standings["case"] == case]
    is_ranked = (rows["standing"] == "ranked") & rows["score"].notna()
    ranks = rows["score"].where(is_ranked).rank(method="min", ascending=False)
    table = pd.DataFrame({"rank": [f"{rank:.0f}" if rank > 0 else "" for rank in ranks], "method": list(rows["label"])})
    for metric in SHOWN[findings.plan.cases[case].task]:
        if metric in rows and rows[metric].notna().any():
            table[metric] = [_number(metric, value) for value in rows[metric]]
    remarks = [
        ": ".join(filter(None, ("" if row.standing == "ranked" else row.standing, row.reason)))
        for row in rows.itertuples()
    ]
    return table.assign(note=remarks) if any(remarks) else table
