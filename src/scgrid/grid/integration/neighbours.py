"""The task that finds each cell's neighbours in a corrector's output."""

from scgrid.core.types import OutputKind
from scgrid.grid.execution.context import TaskContext
from scgrid.numerics.blocks import dense
from scgrid.numerics.neighbours import nearest, neighbour_graph
from scgrid.numerics.pca import fit_pca

PCS, NEIGHBOURS = 50, 30


def run(context: TaskContext, kind: OutputKind) -> None:
    values = context.read_matrix(context.inputs[0], "output")
    if kind != "graph":
        values = fit_pca(values, PCS).project(values) if values.shape[1] > PCS else dense(values)
        values = neighbour_graph(nearest(values, NEIGHBOURS).indices)
    context.write_matrix("graph", values)
