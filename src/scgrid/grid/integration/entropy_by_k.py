"""The task that gives the mean entropies for other numbers of neighbours."""

import pandas as pd

from scgrid.grid.execution.context import TaskContext
from scgrid.grid.integration.annotations import Annotations
from scgrid.grid.integration.spaces import read_space
from scgrid.metrics.entropy import entropies
from scgrid.numerics.neighbour_search import search
from scgrid.numerics.neighbours import neighbour_graph


def run(context: TaskContext, cells: str, sizes: list[int]) -> None:
    known, space = Annotations.load(context.store, cells), read_space(context, context.inputs[0])
    assert space.coordinates is not None
    indices = space.indices if max(sizes) <= space.indices.shape[1] else search(space.coordinates, max(sizes)).indices
    rows = []
    for k in sizes:
        per_cell = entropies(neighbour_graph(indices[:, :k]), known.batches, known.types)
        rows.append({"k": k} | {name: values.mean() for name, values in per_cell.items()})
    context.add_table("entropy_by_k", pd.DataFrame(rows))
