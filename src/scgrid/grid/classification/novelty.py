"""The task that measures how unlike the training cells each query cell is. Every classifier shares it."""

import pandas as pd

from scgrid.grid.execution.context import TaskContext
from scgrid.grid.execution.meter import Meter
from scgrid.grid.method_input import Loaded
from scgrid.methods.novelty import NORMALISATION, measure_novelty


def run(context: TaskContext, train: str, query: str) -> None:
    with context.meter.loading():
        known, unknown = (Loaded.read(context.store, key) for key in (train, query))
    context.write_table("novelty", novelty_table(known, unknown, context.meter))


def novelty_table(known: Loaded, unknown: Loaded, meter: Meter) -> pd.DataFrame:
    """Each query cell's `novelty` and `novelty_p`."""
    with meter.phase("novelty"):
        found = measure_novelty(known.normalised(NORMALISATION), unknown.normalised(NORMALISATION))
    return pd.DataFrame({"novelty": found.scores, "novelty_p": found.p_values})
