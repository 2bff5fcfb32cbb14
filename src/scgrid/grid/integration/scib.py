"""The task that gives an output the scIB metrics."""

from scgrid.grid.execution.context import TaskContext
from scgrid.grid.integration.annotations import Annotations
from scgrid.grid.integration.spaces import read_space
from scgrid.metrics.scib import scib_metrics


def run(context: TaskContext, cells: str) -> None:
    space, uncorrected = context.inputs
    known, before = Annotations.load(context.store, cells), context.read_matrix(uncorrected, "coordinates")
    context.metrics |= scib_metrics(read_space(context, space), before, known.types, known.batches)
