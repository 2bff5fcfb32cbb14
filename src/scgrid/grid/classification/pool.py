"""The task that scores the predictions of all splits together, as the first study does."""

import pandas as pd

from scgrid.core.types import Array
from scgrid.grid.classification.score import score_cells
from scgrid.grid.classification.scored_cells import closed_set, predicted
from scgrid.grid.execution.context import TaskContext
from scgrid.metrics.classification import macro_f1_jackknife
from scgrid.metrics.rejection import calibration, calibration_error, risk_coverage

FEWEST_GROUPS = 5
"""With fewer donors or batches an interval over them is too wide to tell good methods from poor ones."""
MOST_UNITS = 100


def run(context: TaskContext, probabilities: bool) -> None:
    cells = pd.concat([context.store.output_table(record, "cells") for record in context.inputs], ignore_index=True)
    score_cells(context, cells)
    # Confidences of different fits are not on one scale, so their AUROCs are averaged and not pooled.
    if areas := [record.metrics["unseen_auroc"] for record in context.inputs if "unseen_auroc" in record.metrics]:
        context.metrics["unseen_auroc"] = sum(areas) / len(areas)
    if (closed := closed_set(cells)).empty:
        return
    resampled, units = resampling_units(closed)
    if units.max() > 0:
        scores = macro_f1_jackknife(closed["truth"], predicted(closed), units)
        context.add_table("jackknife", pd.DataFrame({"resampled": resampled, "score": scores}))
    if closed["confidence"].notna().any():
        _score_confidence(context, closed, probabilities)


def resampling_units(cells: pd.DataFrame) -> tuple[str, Array]:
    """`group`, `batch` or `cells`, and each cell's unit. They depend on the cells alone, so methods are paired."""
    for role in ("group", "batch"):
        if role in cells and cells[role].nunique() >= FEWEST_GROUPS:
            return role, pd.factorize(cells[role], use_na_sentinel=False)[0] % MOST_UNITS
    # By identity, so that a cell that is tested in several splits counts as one.
    hashes = pd.util.hash_pandas_object(cells[["matrix", "row"]], index=False).to_numpy()
    return "cells", pd.factorize(hashes % MOST_UNITS)[0]


def _score_confidence(context: TaskContext, cells: pd.DataFrame, probabilities: bool) -> None:
    correct = cells["truth"].to_numpy(object) == cells["best"].to_numpy(object, na_value=None)
    curve, context.metrics["risk_coverage_area"] = risk_coverage(cells["sureness"].to_numpy(), correct)
    context.add_table("risk_coverage", curve)
    if probabilities:
        stated = cells["confidence"].notna().to_numpy()
        bins = calibration(cells["confidence"].to_numpy()[stated], correct[stated])
        context.add_table("calibration", bins)
        context.metrics["calibration_error"] = calibration_error(bins)
