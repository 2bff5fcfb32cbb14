"""The task that applies the rejection rule to one split's predictions and scores them."""

import pandas as pd

from scgrid.core.errors import Skip, listing
from scgrid.grid.execution.context import TaskContext
from scgrid.metrics.classification import confusion, overall_scores, population_scores
from scgrid.storage.selection import Selection


def run(context: TaskContext, test: str, trained: list[str], threshold: float | None) -> None:
    (fitted,) = context.inputs
    cells = Selection.load(context.store, test).cells.rename(columns={"label": "truth"})
    cells = cells.join(context.store.output_table(fitted, "predictions"))
    if threshold is not None:
        if cells["confidence"].isna().all() and not cells["rejected"].all():
            raise Skip("the method gives no confidence to compare with the threshold")
        cells["rejected"] |= cells["confidence"] < threshold
    covered = fitted.tables.get("covered", {}).get("population")
    cells["seen"] = cells["truth"].isin(trained)
    cells["covered"] = True if covered is None else cells["truth"].isin(covered)
    context.write_table("cells", cells)
    score_cells(context, cells)


def score_cells(context: TaskContext, cells: pd.DataFrame) -> None:
    """Closed-set scores on the populations that the method could name; the others are reported apart."""
    predicted = cells["best"].where(~cells["rejected"])
    context.add_table("confusion", confusion(cells["truth"], predicted))
    closed = cells["seen"] & cells["covered"]
    if closed.any():
        populations = population_scores(confusion(cells["truth"][closed], predicted[closed]))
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
    if (cells["seen"] & ~closed).any():
        context.metrics["covered_fraction"] = closed.sum() / cells["seen"].sum()
