"""Time and memory of whole runs on simulated data of 20,000 genes and 1,000 values a cell.

Arguments: numbers of cells. The default, 100,000 and 1,000,000, needs 24 GB of memory and 40 GB of disk.
"""

import sys
import tempfile
from pathlib import Path

import scgrid
from benchmarks._measure import print_rows, task_usage, wall_timed
from tests.support import SCGRID

GRIDS = {"classify": "svm,scmap_cluster", "integrate": "combat,harmony"}


def measure(cells):
    with tempfile.TemporaryDirectory() as scratch:
        data, out = Path(scratch, "cells.h5ad"), Path(scratch, "out")
        scgrid.simulate(data, cells=cells, genes=20_000, values_per_cell=1000, batches=3)
        for task, methods in GRIDS.items():
            flags = "--label", "cell_type", "--batch", "batch", "--task", task, "--methods", methods
            seconds = wall_timed(*SCGRID, "run", data, *flags, "--out", out)
            results = scgrid.load(out)
            tasks = task_usage(results)
            kinds = tasks.groupby("kind")["cpu_seconds"].sum().nlargest(4)
            yield {
                "cells": f"{cells:,}",
                "methods": methods,
                "tasks done": f"{results.counts['done']} of {len(results.plan.titles)}",
                "wall seconds": seconds,
                "tasks' CPU seconds": tasks["cpu_seconds"].sum(),
                "most of them": ", ".join(f"{kind} {spent:,.0f}" for kind, spent in kinds.items()),
                "largest task": tasks["peak_mb"].idxmax(),
                "its MB": tasks["peak_mb"].max(),
                "report, MB": (out / "report.html").stat().st_size / 1e6,
            }


if __name__ == "__main__":
    print_rows(row for cells in sys.argv[1:] or (100_000, 1_000_000) for row in measure(int(cells)))
