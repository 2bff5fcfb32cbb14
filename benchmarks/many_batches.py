"""The correctors on many simulated batches of 1,001 cells, and the linear-time ones on many cells."""

from argparse import ArgumentParser

import numpy as np
from scipy import sparse

from benchmarks._fresh_process import measure_corrector
from benchmarks._measure import print_rows
from scgrid.core.errors import Skip
from scgrid.core.types import Cells
from scgrid.methods.normalisation import normalise
from scgrid.numerics.simulation import Simulation
from tests.reference_integration import corrector

CELLS_PER_BATCH = 1001
BATCHBENCH_GENES = 4168


def simulated(simulation):
    matrix = sparse.vstack(list(simulation.blocks()), format="csr")
    normalise(matrix, "counts", "log_normalised")
    return Cells(matrix, np.array(simulation.gene_names()), simulation.annotations()["batch"].to_numpy(object))


def rows(options):
    def batches(count):
        return Simulation(cells=CELLS_PER_BATCH * count, genes=BATCHBENCH_GENES, batches=count)

    cases = [(name, batches(options.batches)) for name in ("limma", "combat", "fastmnn", "harmony", "bbknn")]
    cases += [(name, batches(options.slow_batches)) for name in ("seurat", "mnn_correct")]
    for cells in (options.cells // 10, options.cells):
        cases += [(name, Simulation(cells=cells, genes=2000, batches=10)) for name in ("combat", "harmony")]
    for name, simulation in cases:
        if options.methods is None or name in options.methods:
            try:
                measured = measure_corrector(corrector(name, paper=options.paper), simulated, simulation)
            except Skip as reason:
                measured = {"CPU s": f"skipped: {reason}"}
            yield {"method": name, "cells": f"{simulation.cells:,}", "batches": simulation.batches} | measured


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--batches", type=int, default=200)
    parser.add_argument("--slow-batches", type=int, default=50, help="for Seurat and mnnCorrect")
    parser.add_argument("--cells", type=int, default=1_000_000, help="for ComBat and Harmony, on 2,000 genes")
    parser.add_argument("--methods", nargs="+")
    parser.add_argument("--paper", action="store_true", help="BatchBench's settings, on all genes")
    print_rows(rows(parser.parse_args()))
