"""The task that runs a corrector."""

import pandas as pd

from scgrid.grid.execution.context import TaskContext
from scgrid.grid.method_input import Loaded, with_selected_genes
from scgrid.methods.checks import checked_correction
from scgrid.methods.contract import Corrector


def run(context: TaskContext, method: Corrector, cells: str) -> None:
    with context.meter.loading():
        loaded = Loaded.read(context.store, cells)
    scales = [scale for _, _, scale in loaded.pieces]
    with context.meter.phase("prepare"):
        (given,) = with_selected_genes(method, loaded.normalised(method.normalisation), stored=scales)
    with context.meter.phase("fit"):
        output = method.correct(given)
    context.write_matrix("output", checked_correction(output, given, method.output))
    context.write_table("genes", pd.DataFrame({"gene": given.genes}))
