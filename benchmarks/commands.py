"""Each command and its Python call on 2,000 and 20,000 simulated cells: wall seconds, and the driver's peak memory.

A Python call is timed in this process, after its imports, as in a notebook.
"""

import tempfile
import time
from pathlib import Path

import anndata

import scgrid
from benchmarks._measure import print_rows, wall_and_peak
from tests.support import SCGRID

SIZES = (2_000, 20_000)
METHODS = {"classify": "svm,knn,scmap_cluster", "integrate": "harmony,combat"}


def steps(folder, cells):
    """Each step's name, its command's arguments, and the equal call if there is one."""
    path, columns = folder / "cells.h5ad", {"label": "cell_type", "batch": "batch"}
    shape = {"cells": cells, "genes": 8000, "values_per_cell": 600, "populations": 14, "batches": 4}
    yield "simulate", ["simulate", path, *flags(shape)], lambda: scgrid.simulate(folder / "again.h5ad", **shape)
    yield "inspect", ["inspect", path], None
    data = anndata.read_h5ad(path)
    for task, methods in METHODS.items():
        options = columns | {"task": task, "methods": methods}
        command = ["run", path, *flags(options), "--out", folder / task]

        def call(options=options, out=folder / f"api {task}"):
            scgrid.run(data, out, quiet=True, **options)

        yield f"run {methods}", command, call
        yield "the same again", command, call
    results = folder / "classify"
    yield "status", ["status", results], lambda: scgrid.load(results).counts
    yield "report", ["report", results], None
    for task, method, file in (("classify", "svm", "svm.csv"), ("integrate", "harmony", "harmony.h5ad")):
        command = ["export", folder / task, "--method", method, "-o", folder / file]
        yield f"export {method}", command, lambda task=task, method=method: scgrid.load(folder / task).export(method)
    command = ["annotate", path, "--results", results, "-o", folder / "labels.csv"]
    yield "annotate", command, lambda: scgrid.annotate(data, results=results)


def flags(options):
    return [word for name, value in options.items() for word in (f"--{name.replace('_', '-')}", value)]


def measure(cells):
    with tempfile.TemporaryDirectory() as scratch:
        for name, arguments, call in steps(Path(scratch), cells):
            seconds, peak_mb = wall_and_peak(*SCGRID, *arguments)
            start = time.perf_counter()
            if call:
                call()
            yield name, seconds, time.perf_counter() - start if call else "", peak_mb


if __name__ == "__main__":
    list(measure(500))  # imports and compilation
    small, large = (list(measure(cells)) for cells in SIZES)
    print_rows(
        {
            "step": one[0],
            "command, small": one[1],
            "large": other[1],
            "Python, small": one[2],
            "Python, large": other[2],
            "MB, large": other[3],
        }
        for one, other in zip(small, large, strict=True)
    )
