"""Each method and analysis on 1,000 and 10,000 simulated cells of 5,000 genes: CPU seconds, memory and growth.

Arguments: `classify` or `integrate`. Methods that need PyTorch or a file are left out. Classifiers are summed over
two folds, and analyses over all correctors.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd

import scgrid
from benchmarks._measure import print_rows, task_usage
from scgrid.methods.registry import find_method, method_names

SIZES = (1_000, 10_000)


def measure(task, cells):
    names = [name for name in method_names(task) if name not in ("command", "precomputed")]
    names = [name for name in names if find_method(name, task).extra != "deep"]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "cells.h5ad")
        scgrid.simulate(path, cells=cells, genes=5000, values_per_cell=700, populations=8, batches=4, seed=5)
        options = {"folds": 2} if task == "classify" else {"batch": "batch"}
        out = Path(scratch, "out")
        tasks = task_usage(scgrid.run(path, out, task=task, label="cell_type", methods=names, quiet=True, **options))
    return tasks.groupby("kind").agg({"cpu_seconds": "sum", "peak_mb": "max"})


if __name__ == "__main__":
    for task in sys.argv[1:] or ("classify", "integrate"):
        table = pd.concat([measure(task, cells) for cells in SIZES], axis=1, join="inner")
        print_rows(
            {task: kind, "CPU s, small": small, "large": large, "growth": large / small, "MB, large": peak_mb}
            for kind, small, _, large, peak_mb in table.itertuples()
        )
