"""The task that scores a neighbour graph by batch and cell-type entropy."""

import pandas as pd

from scgrid.grid.execution.context import TaskContext
from scgrid.metrics.entropy import neighbourhood_entropy
from scgrid.storage.selection import Selection


def run(context: TaskContext, cells: str) -> None:
    graph = context.read_matrix(context.inputs[0], "graph")
    selection = Selection.load(context.store, cells)
    table = selection.cells
    for role, metric in (("batch", "batch_entropy"), ("label", "cell_type_entropy")):
        if len(selection.sizes(role)) > 1:
            table[metric] = neighbourhood_entropy(graph, pd.factorize(table[role])[0])
            context.metrics[metric] = table[metric].mean()
        else:
            context.notes.append(f"{metric} is undefined: it needs two values of the {role} or more.")
    context.write_table("cells", table)
