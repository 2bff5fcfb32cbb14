"""Exporting classifiers' results in the file layout of Abdelaal et al."""

from pathlib import Path

from scgrid.core.errors import InputError
from scgrid.grid.plan import Entry
from scgrid.grid.snakemake import tool_name
from scgrid.grid.yaml_file import parse_settings
from scgrid.report.choice import has_settings, named
from scgrid.report.findings import Findings
from scgrid.report.saving import save_tables
from scgrid.report.snakemake_layout import layout_tables


def export_layout(
    results: Findings,
    folder: Path,
    *,
    method: str | None,
    settings: str | None = None,
    overwrite: bool = False,
    **place: str | None,
) -> list[str]:
    """Write every finished classifier of the `experiment`, `dataset` and `settings`, or one.

    Returns a line on each that has no whole result.
    """
    wanted = parse_settings(settings)
    entries = [e for e in named(results.plan.entries, **place) if _is_chosen(e, method) and has_settings(e, wanted)]
    summaries = [results.outcomes.entry(entry) for entry in entries]
    left_out = [f"{s.entry.method} is {s.status}: {s.overall.reason}" for s in summaries if s.status != "done"]
    if not (finished := [summary.entry for summary in summaries if summary.status == "done"]):
        raise InputError(
            "\n".join([f"No finished classifier in {results.store.folder} matches the choice.", *left_out])
        )
    save_tables(layout_tables(results.outcomes, finished), folder, overwrite=overwrite)
    return left_out


def _is_chosen(entry: Entry, method: str | None) -> bool:
    if entry.task != "classify":
        return False
    return method in (entry.method, tool_name(entry.method, entry.settings)) if method else not entry.traits["control"]
