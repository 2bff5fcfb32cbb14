"""The task that trains a classifier and labels a query."""

import numpy as np
import pandas as pd

from scgrid.grid.execution.context import TaskContext
from scgrid.grid.method_input import Loaded, with_selected_genes
from scgrid.methods.checks import checked_prediction
from scgrid.methods.contract import Classifier


def run(context: TaskContext, method: Classifier, train: str, query: str) -> None:
    with context.meter.loading():
        loaded = [Loaded.read(context.store, key) for key in (train, query)]
    with context.meter.phase("prepare"):
        known, unknown = with_selected_genes(method, *(part.normalised(method.normalisation) for part in loaded))
    with context.meter.phase("fit"):
        predict = method.fit(known)
    with context.meter.phase("predict"):
        prediction = predict(unknown)
    prediction = checked_prediction(prediction, known, unknown)
    confidence = np.nan if prediction.confidence is None else prediction.confidence
    columns = {
        "best": pd.Categorical(prediction.labels),
        "confidence": confidence,
        "rejected": prediction.rejected,
    }
    context.write_table("predictions", pd.DataFrame(columns))
    if prediction.covered is not None:
        context.add_table("covered", pd.DataFrame({"population": prediction.covered}))
