"""The task that applies a user's metric to predictions."""

from collections.abc import Callable

import pandas as pd

from scgrid.grid.classification.scored_cells import closed_set, predicted
from scgrid.grid.execution.context import TaskContext


def run(context: TaskContext, function: Callable[..., float], name: str) -> None:
    cells = closed_set(pd.concat([context.store.output_table(record, "cells") for record in context.inputs]))
    if cells.empty:
        context.notes.append(f"{name} is undefined where the method could name none of the test populations.")
        return
    calls = predicted(cells).to_numpy(object, na_value="")
    context.metrics[name] = float(function(cells["truth"].to_numpy(object), calls))
