"""The files at the top of a result folder."""

from scgrid.report.csv import to_csv
from scgrid.report.findings import Findings
from scgrid.report.page import render_page
from scgrid.storage.folder import Folder

DERIVED = ("results.csv", "ranking.csv", "report.html", "tables", "figures")


def clear_report(folder: Folder) -> None:
    """So that an interrupted run never leaves an earlier plan's results on show."""
    for name in DERIVED:
        folder.remove(name)


def write_report(findings: Findings, *, all_figures: bool = False) -> None:
    folder = findings.store.folder
    folder.remove("figures")
    folder.write("results.csv", to_csv(findings.results))
    folder.write("ranking.csv", to_csv(findings.ranking))
    for name, table in findings.tables.items():
        folder.write(f"tables/{name}.csv", to_csv(table))
    folder.write("report.html", render_page(findings, everything=all_figures).encode())
