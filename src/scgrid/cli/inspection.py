"""What `inspect` prints."""

import shlex
from typing import Any

from scgrid.api.inspection import Inspection
from scgrid.cli.printing import print_table
from scgrid.core.errors import listing

MOST_POPULATIONS_SHOWN = 60


def print_inspection(found: Inspection, options: dict[str, Any]) -> None:
    config = found.dataset.config
    size = f"{len(found.dataset.annotations):,} cells x {len(found.genes):,} genes"
    print(f"{found.dataset.name}: {size}; a median of {found.median_genes:,.0f} genes detected in a cell")
    print(f"Gene names: {found.gene_kind}, such as {listing(found.genes[:3])}")
    for role, columns in (("Label", found.label_columns), ("Batch", found.batch_columns)):
        print(f"{role} columns: " + (", ".join(f"{name!r} ({count:,})" for name, count in columns.items()) or "none"))
    print("", *(f"- {note}" for note in found.dataset.notes), sep="\n")
    if found.populations is not None:
        print(f"\nPopulations of {config.label!r}" + f" by {config.batch!r}" * (found.populations.shape[1] > 1))
        shown = found.populations.head(MOST_POPULATIONS_SHOWN)
        rows = ([name, *(f"{count:,}" for count in counts)] for name, *counts in shown.itertuples(name=None))
        print_table(["population", *shown.columns], rows)
        if hidden := len(found.populations) - len(shown):
            print(f"and {hidden:,} smaller ones")
    print("\nProblems:" + " none" * (not found.problems), *(f"- {problem}" for problem in found.problems), sep="\n")
    print("\nNext:", *(f"  {line}" for line in next_commands(found, options)), sep="\n")


def next_commands(found: Inspection, options: dict[str, Any]) -> list[str]:
    config = found.dataset.config
    words = ["scgrid", "run", *options["path"]]
    for name, value in (options | {"label": config.label, "batch": config.batch}).items():
        for one in [] if name == "path" or not value else value if isinstance(value, list) else [value]:
            words += [f"--{name}", one]
    classify = words if config.label else [*words, "--labels", "LABELS.csv"]
    commands = [[*classify, "--out", "results"]]
    if config.batch:
        commands.append([*words, "--task", "integrate", "--out", "results-integrate"])
    return [shlex.join(command) for command in commands]
