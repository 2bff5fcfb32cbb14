"""The task that applies the rejection rule to one split's predictions and scores them."""

import numpy as np
import pandas as pd

from scgrid.core.errors import listing
from scgrid.grid.classification.rejection import rejections
from scgrid.grid.classification.scored_cells import closed_set, predicted
from scgrid.grid.execution.context import TaskContext
from scgrid.metrics.classification import confusion, overall_scores, population_scores
from scgrid.metrics.rejection import auroc
from scgrid.storage.selection import Selection


def run(context: TaskContext, test: str, trained: list[str], threshold: float | None, novelty: float | None) -> None:
    fitted, *measured = context.inputs
    cells = Selection.load(context.store, test).cells.rename(columns={"label": "truth"})
    cells = cells.join(context.store.output_table(fitted, "predictions"))
    if novelty is not None:
        cells = cells.join(context.store.output_table(measured[0], "novelty"))
    # The order in which a rising threshold would reject cells: the method's own rejections go first.
    cells["sureness"] = cells["confidence"].fillna(0).where(~cells["rejected"], -np.inf)
    cells["rejected"] = rejections(cells, threshold, novelty).any(axis=1)
    covered = fitted.tables.get("covered", {}).get("population")
    cells["seen"] = cells["truth"].isin(trained)
    cells["covered"] = True if covered is None else cells["truth"].isin(covered)
    context.write_table("cells", cells)
    score_cells(context, cells)
    can_reject = novelty is not None or cells["confidence"].notna().any() or cells["rejected"].any()
    if can_reject and 0 < cells["seen"].sum() < len(cells):
        doubt = -cells["sureness"] if novelty is None else cells["novelty"]
        context.metrics["unseen_auroc"] = auroc(doubt.to_numpy(), ~cells["seen"].to_numpy())


def score_cells(context: TaskContext, cells: pd.DataFrame) -> None:
    """Closed-set scores on the populations that the method could name; the others are reported apart."""
    context.add_table("confusion", confusion(cells["truth"], predicted(cells)))
    if len(closed := closed_set(cells)):
        populations = population_scores(confusion(closed["truth"], predicted(closed)))
        context.add_table("populations", populations)
        context.metrics |= overall_scores(populations)
    else:
        context.notes.append("F1 and accuracy are undefined: the method could name none of the test populations.")
    if len(unseen := cells[~cells["seen"]]):
        context.metrics["unseen_fraction"] = len(unseen) / len(cells)
        context.metrics["unseen_rejected_fraction"] = unseen["rejected"].mean()
        names = listing(sorted(unseen["truth"].unique()))
        context.notes.append(
            f"{len(unseen):,} test cells had no training cell of their type and are scored apart: {names}."
        )
    if len(closed) < cells["seen"].sum():
        context.metrics["covered_fraction"] = len(closed) / cells["seen"].sum()
