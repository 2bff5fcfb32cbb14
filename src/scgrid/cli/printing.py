"""Tables and results on the terminal."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table

if TYPE_CHECKING:
    import pandas as pd

    from scgrid.report.findings import Findings

PIPE_WIDTH = 200


def print_table(columns: Iterable[str], rows: Iterable[Sequence[str]]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*row)
    if not console.is_terminal:
        console.width = PIPE_WIDTH
    console.print(table)


def _print_frame(table: "pd.DataFrame") -> None:
    print_table((name.replace("_", " ") for name in table.columns), table.to_numpy())


def print_counts(findings: "Findings") -> None:
    print("Tasks:", ", ".join(f"{count:,} {state}" for state, count in findings.counts.items()))
    for reason, ((title, _), *others) in findings.outcomes.failures_by_reason().items():
        more = f" and {len(others):,} more" if others else ""
        print(f"Failed: {title}{more}: {reason}")


def print_results(findings: "Findings") -> None:
    from scgrid.report.display import case_title, ranking_text, ranks_text

    for index, case in enumerate(findings.plan.cases):
        print(f"\n{case_title(case)}")
        _print_frame(ranking_text(findings, index))
        print("", *findings.verdicts[index], "", sep="\n")
        for note in findings.notes(index):
            print(f"- {note}")
    for experiment in findings.ranks["experiment"].unique():
        print(f"\n{experiment}: all data sets")
        _print_frame(ranks_text(findings, experiment))
    print()
    print_counts(findings)
    print(f"Report: {findings.store.folder.address('report.html')}")
