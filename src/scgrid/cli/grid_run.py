"""What `run` and `demo` do once their arguments are read."""

import sys
from collections import Counter
from datetime import timedelta
from typing import Any

import typer

from scgrid.core.importing import kept_for_good
from scgrid.grid.head_start import head_start


def run_and_print(source: Any, out: str, options: dict[str, Any]) -> None:
    with head_start(out, options):
        with kept_for_good():
            from scgrid.api.run import run
            from scgrid.cli.printing import print_results

        try:
            results = run(source, out, **options)
        except (KeyboardInterrupt, SystemExit):
            print("Stopped. Finished work is kept; the same command resumes.", file=sys.stderr)
            raise
    print_results(results)
    if results.counts["failed"] or results.counts["pending"]:
        raise typer.Exit(1)


def print_dry_run(source: Any, out: str, options: dict[str, Any]) -> None:
    from scgrid.api.run import dry_run

    plan, tasks, pending, costs = dry_run(source, out, **options)
    states = {key: "skipped" if task.skip else "pending" if key in pending else "done" for key, task in tasks.items()}
    # Plain lines: laying out a table of 100,000 rows would take minutes.
    print(f"{'state':8}{'est. seconds':>13}{'est. MB':>10}  task")
    for key, task in tasks.items():
        reason = f" ({task.skip})" if task.skip else ""
        print(f"{states[key]:8}{costs[key].seconds:13,.1f}{costs[key].memory_mb:10,.0f}  {task.title}{reason}")
    for note in dict.fromkeys(note for case in plan.cases for note in case.notes):
        print(f"- {note}")
    counts = Counter(states.values())
    print(
        f"{len(pending):,} of {len(tasks):,} tasks would run; {counts['done']:,} done, {counts['skipped']:,} skipped."
    )
    if pending:
        seconds = [costs[key].seconds for key in pending]
        total, longest = (timedelta(seconds=round(min(value, 1e9))) for value in (sum(seconds), max(seconds)))
        largest = max(costs[key].memory_mb for key in pending)
        print(f"Estimated: {total} on one core; the longest task {longest}; the largest {largest:,.0f} MB.")
