"""What `run` and `demo` do once their arguments are read."""

from typing import Any

import typer

from scgrid.api.run import dry_run, run
from scgrid.cli.printing import print_results, print_table


def run_and_print(source: Any, out: str, options: dict[str, Any]) -> None:
    results = run(source, out, **options)
    print_results(results)
    if results.counts["failed"] or results.counts["pending"]:
        raise typer.Exit(1)


def print_dry_run(source: Any, out: str, options: dict[str, Any]) -> None:
    plan, tasks, pending = dry_run(source, out, **options)
    rows = [
        (
            task.title,
            f"skipped: {task.skip}" if task.skip else "pending" if key in pending else "done",
            f"{task.cost.seconds:,.1f}",
            f"{task.cost.memory_mb:,.0f}",
        )
        for key, task in tasks.items()
    ]
    print_table(("task", "state", "estimated seconds", "estimated MB"), rows)
    for note in dict.fromkeys(note for case in plan.cases for note in case.notes):
        print(f"- {note}")
    print(f"{len(pending):,} of {len(tasks):,} tasks would run.")
