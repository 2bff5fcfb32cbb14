"""A case's ranking as text, for the terminal and the page."""

from typing import Any

import pandas as pd

from scgrid.grid.plan import CaseInfo
from scgrid.report.findings import Findings
from scgrid.report.ranking import SCORES, SHOWN, SHOWN_WITHOUT_LABELS, lacks_labels


def case_title(case: CaseInfo) -> str:
    axes = "".join(f", {name}={value}" for name, value in case.axes.items())
    return f"{case.experiment}: {case.dataset}{axes}"


def _number(metric: str, value: float) -> str:
    if pd.isna(value):
        return ""
    return {"seconds": f"{value:,.2f}", "peak_mb": f"{value:,.0f}"}.get(metric, f"{value:.3f}")


def ranking_text(findings: Findings, case: int) -> pd.DataFrame:
    """Methods that are tied with the best share the rank `1=`."""
    rows, task = findings.standings_of(case), findings.plan.cases[case].task
    ranks = rows["score"].where(rows["standing"] == "ranked").rank(method="min", ascending=False)
    table = pd.DataFrame({"rank": _ranks(ranks, rows["tied_with_best"]), "method": list(rows["label"])})
    for metric in SHOWN_WITHOUT_LABELS if task == "integrate" and lacks_labels(rows) else SHOWN[task]:
        if metric in rows and rows[metric].notna().any():
            table[metric] = [_number(metric, value) for value in rows[metric]]
        if metric == SCORES[task] and rows["low"].notna().any():
            bounds = zip(rows["low"], rows["high"], strict=True)
            table["95% interval"] = ["" if pd.isna(low) else f"{low:.3f}-{high:.3f}" for low, high in bounds]
    remarks = [_remark(row) for row in rows.itertuples()]
    return table.assign(note=remarks) if any(remarks) else table


def ranks_text(findings: Findings, experiment: str) -> pd.DataFrame:
    rows = findings.ranks[findings.ranks["experiment"] == experiment]
    columns = {
        "rank": _ranks(rows["mean_rank"].rank(method="min"), rows["tied_with_best"]),
        "method": list(rows["label"]),
        "mean_rank": ["" if pd.isna(rank) else f"{rank:.2f}" for rank in rows["mean_rank"]],
        "mean_score": [_number("score", score) for score in rows["mean_score"]],
        "data_sets": [str(count) for count in rows["datasets"]],
    }
    return pd.DataFrame(columns)


def _ranks(ranks: pd.Series, tied_with_best: pd.Series) -> list[str]:
    tied = tied_with_best.eq(True)
    return [
        "1=" if is_tied and tied.sum() > 1 else f"{rank:.0f}" if rank > 0 else ""
        for rank, is_tied in zip(ranks, tied, strict=True)
    ]


def _remark(row: Any) -> str:
    remarks = (
        row.standing != "ranked" and ": ".join(filter(None, (row.standing, row.reason))),
        row.optimistic and "optimistic",
        row.sees_query and pd.notna(row.score) and "sees the query",
        row.seeds > 1 and f"mean of {row.seeds} seeds",
    )
    return "; ".join(remark for remark in remarks if remark)
