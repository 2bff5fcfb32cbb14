"""The task that gives an output its entropies and, with cell types, its `integration_score`."""

import numpy as np
import pandas as pd

from scgrid.core.types import Array
from scgrid.grid.execution.context import TaskContext
from scgrid.grid.integration.annotations import Annotations
from scgrid.grid.integration.outputs import Output
from scgrid.grid.integration.spaces import read_space
from scgrid.metrics.entropy import ENTROPY_NEIGHBOURS, entropies
from scgrid.metrics.integration_score import REPLICATE_FRACTION, Scorer
from scgrid.metrics.space import Space
from scgrid.storage.selection import Selection


def run(context: TaskContext, cells: str) -> None:
    output, space = Output(context, context.inputs[0]), read_space(context, context.inputs[1])
    table = Selection.load(context.store, cells).cells
    known = Annotations.of(table)
    graph = output.whole() if space.coordinates is None else space.graph(ENTROPY_NEIGHBOURS)
    per_cell = entropies(graph, known.batches, known.types)
    del graph
    context.metrics |= {name: values.mean() for name, values in per_cell.items()}
    context.write_table("cells", table.assign(**per_cell))
    if known.types is not None:
        _score(context, space, known, known.types)


def _score(context: TaskContext, space: Space, known: Annotations, types: Array) -> None:
    scorer = Scorer(space, types, known.batches)
    whole = scorer.whole()
    context.metrics |= whole.metrics
    by_type = {"population": known.type_names, "cells": np.bincount(types)}
    context.add_table("mixing", pd.DataFrame(by_type | {"ilisi": whole.by_type[:, 0], "kbet": whole.by_type[:, 1]}))
    if "integration_score" in whole.metrics:
        context.metrics["replicate_fraction"] = REPLICATE_FRACTION
        scores = pd.Series(scorer.replicates(whole), name="score").rename_axis("replicate")
        context.add_table("replicates", scores.dropna().reset_index())
