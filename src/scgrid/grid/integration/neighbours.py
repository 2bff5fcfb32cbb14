"""The task that finds each cell's neighbours in a corrector's output, once for all metrics."""

import numpy as np

from scgrid.core.types import Array, OutputKind
from scgrid.grid.execution.context import TaskContext
from scgrid.grid.integration.outputs import Output
from scgrid.grid.integration.spaces import write_space
from scgrid.metrics.space import Space
from scgrid.numerics.blocks import dense
from scgrid.numerics.pca import fit_pca

PCS = 50


def run(context: TaskContext, kind: OutputKind) -> None:
    output = Output(context, context.inputs[0])
    space = Space.of_graph(output.whole()) if kind == "graph" else Space.of_coordinates(_coordinates(output))
    write_space(context, space)


def _coordinates(output: Output) -> Array:
    """The axes are fitted on all cells: those outside a sample would lie nearer the centre, and become hubs."""
    values = output.whole()
    return dense(values) if values.shape[1] <= PCS else fit_pca(values, PCS).project(values).astype(np.float32)
