"""The task that gives an output the scIB metrics."""

import math

from scgrid.grid.execution.context import TaskContext
from scgrid.grid.integration.annotations import Annotations
from scgrid.grid.integration.spaces import read_space
from scgrid.metrics.scib import scib_metrics

_NEEDS = {
    "kbet": "no cell type of 10 cells or more is in two batches",
    "bras": "no cell type has a batch of two cells and another batch",
    "pcr_comparison": "the batches' means are equal before correction",
    "scib_total": "one of its parts is",
}


def run(context: TaskContext, cells: str) -> None:
    space, uncorrected = context.inputs
    known, before = Annotations.load(context.store, cells), context.read_matrix(uncorrected, "coordinates")
    found = scib_metrics(read_space(context, space), before, known.types, known.batches)
    context.metrics |= {name: value for name, value in found.items() if not math.isnan(value)}
    context.notes += [f"{name} is undefined: {why}." for name, why in _NEEDS.items() if math.isnan(found.get(name, 0))]
