"""The task that measures how unlike the training cells each query cell is. Every classifier shares it."""

from scgrid.grid.execution.context import TaskContext
from scgrid.grid.method_input import Loaded
from scgrid.methods.novelty import NORMALISATION, measure_novelty


def run(context: TaskContext, train: str, query: str) -> None:
    with context.meter.loading():
        known, unknown = (Loaded.read(context.store, key) for key in (train, query))
    with context.meter.phase("novelty"):
        found = measure_novelty(known.normalised(NORMALISATION), unknown.normalised(NORMALISATION))
    context.write_table("novelty", found.cells)
