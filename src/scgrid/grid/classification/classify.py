"""The task that trains a classifier and labels a query."""

import numpy as np
import pandas as pd

from scgrid.core.types import Cells
from scgrid.grid.execution.context import TaskContext
from scgrid.grid.execution.meter import Meter
from scgrid.grid.method_input import Loaded, with_selected_genes
from scgrid.methods.checks import checked_prediction
from scgrid.methods.contract import Classifier


def run(context: TaskContext, method: Classifier, train: str, query: str) -> None:
    with context.meter.loading():
        loaded = [Loaded.read(context.store, key) for key in (train, query)]
    with context.meter.phase("prepare"):
        stored = [scale for _, _, scale in loaded[0].pieces]
        parts = (part.normalised(method.normalisation) for part in loaded)
        known, unknown = with_selected_genes(method, *parts, stored=stored)
    write_predictions(context, method, known, unknown)


def write_predictions(context: TaskContext, method: Classifier, known: Cells, unknown: Cells) -> None:
    table, covered = predictions(method, known, unknown, context.meter)
    context.write_table("predictions", table)
    if covered is not None:
        context.add_table("covered", pd.DataFrame({"population": covered}))


def predictions(
    method: Classifier, known: Cells, unknown: Cells, meter: Meter
) -> tuple[pd.DataFrame, tuple[str, ...] | None]:
    """Each query cell's `best, confidence, rejected`, and the populations that the method could name."""
    with meter.phase("fit"):
        predict = method.fit(known)
    with meter.phase("predict"):
        prediction = predict(unknown)
    prediction = checked_prediction(prediction, known, unknown)
    confidence = np.nan if prediction.confidence is None else prediction.confidence
    columns = {"best": pd.Categorical(prediction.labels), "confidence": confidence, "rejected": prediction.rejected}
    return pd.DataFrame(columns), prediction.covered
