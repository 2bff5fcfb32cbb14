"""The task that scores the predictions of all splits together, as the first study does."""

import pandas as pd

from scgrid.grid.classification.score import score_cells
from scgrid.grid.execution.context import TaskContext


def run(context: TaskContext) -> None:
    tables = [context.store.output_table(record, "cells") for record in context.inputs]
    score_cells(context, pd.concat(tables, ignore_index=True))
