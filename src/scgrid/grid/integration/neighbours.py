"""The task that finds each cell's neighbours in a corrector's output, once for all metrics."""

import numpy as np

from scgrid.core.types import Array, OutputKind
from scgrid.grid.execution.context import TaskContext
from scgrid.grid.integration.outputs import HELD_CELLS, Output
from scgrid.grid.integration.spaces import write_space
from scgrid.metrics.space import Space
from scgrid.numerics.blocks import dense
from scgrid.numerics.pca import fit_pca
from scgrid.numerics.sampling import sample_rows

PCS = 50


def run(context: TaskContext, kind: OutputKind) -> None:
    output = Output(context, context.inputs[0])
    space = Space.of_graph(output.whole()) if kind == "graph" else Space.of_coordinates(_coordinates(output))
    write_space(context, space)


def _coordinates(output: Output) -> Array:
    cells, columns = output.shape
    if columns <= PCS:
        return dense(output.whole())
    if cells <= HELD_CELLS:
        values = output.whole()
        return fit_pca(values, PCS).project(values).astype(np.float32)
    pca = fit_pca(output.take(sample_rows(cells, HELD_CELLS)), PCS)
    return np.concatenate([pca.project(block).astype(np.float32) for _, block in output.blocks()])
