"""Exporting classifiers' results in the file layout of Abdelaal et al."""

from pathlib import Path

from scgrid.core.errors import InputError
from scgrid.grid.plan import Entry
from scgrid.grid.snakemake import tool_name
from scgrid.report.export import choose_entry
from scgrid.report.findings import Findings
from scgrid.report.saving import save_tables
from scgrid.report.snakemake_layout import layout_tables


def export_layout(
    results: Findings, folder: Path, *, method: str | None, overwrite: bool = False, **choice: str | None
) -> list[str]:
    """Write every finished classifier of the `choice`, or one. Returns a line on each that has no whole result."""
    entries = [entry for entry in results.plan.entries if _is_chosen(entry, method, choice)]
    summaries = [results.outcomes.entry(entry) for entry in entries]
    left_out = [f"{s.entry.method} is {s.status}: {s.overall.reason}" for s in summaries if s.status != "done"]
    if not (finished := [summary.entry for summary in summaries if summary.status == "done"]):
        raise InputError(
            "\n".join([f"No finished classifier in {results.store.folder} matches the choice.", *left_out])
        )
    save_tables(layout_tables(results.outcomes, finished), folder, overwrite=overwrite)
    return left_out


def _is_chosen(entry: Entry, method: str | None, choice: dict[str, str | None]) -> bool:
    if entry.task != "classify":
        return False
    try:
        choose_entry([entry], **choice)
    except InputError:
        return False
    return method in (entry.method, tool_name(entry.method, entry.settings)) if method else not entry.traits["control"]
