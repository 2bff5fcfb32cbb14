"""The task that applies a user's metric to predictions."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from scgrid.grid.execution.context import TaskContext


def run(context: TaskContext, function: Callable[..., float], name: str) -> None:
    cells = pd.concat([context.store.output_table(record, "cells") for record in context.inputs])
    cells = cells[cells["seen"] & cells["covered"]]
    if cells.empty:
        context.notes.append(f"{name} is undefined where the method could name none of the test populations.")
        return
    predicted = np.where(cells["rejected"], "", cells["best"].to_numpy(object))
    context.metrics[name] = float(function(cells["truth"].to_numpy(object), predicted))
