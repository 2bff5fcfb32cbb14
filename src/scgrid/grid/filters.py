"""Which cells and genes an experiment leaves out. Each is counted in a note."""

import pandas as pd
from pydantic import NonNegativeInt

from scgrid.core.errors import InputError, listing
from scgrid.core.settings import Settings
from scgrid.core.types import TaskKind
from scgrid.grid.designs._design import Filtered
from scgrid.storage.dataset import Dataset
from scgrid.storage.selection import Selection
from scgrid.storage.store import Store

SMALLEST_POPULATION = 10


class Filters(Settings):
    drop_labels: tuple[str, ...] = ()
    min_population: NonNegativeInt | None = None
    """10 for classification and 0 for integration if left out."""

    def apply(self, store: Store, dataset: Dataset, task: TaskKind) -> Filtered:
        selection = Selection.whole(store, dataset)
        _require_column(dataset, "label" if task == "classify" else "batch")
        notes = list(dataset.notes)

        def drop(unwanted: pd.Series, what: str) -> None:
            nonlocal selection
            if unwanted.any():
                notes.append(f"Left out {unwanted.sum():,} {what}.")
                selection = selection.take(~unwanted)

        drop(selection.cells["detected"] == 0, "empty cells")
        if task == "integrate":
            drop(selection.cells["batch"].isna(), "cells without a batch")
        if "label" in selection.cells:
            drop(selection.cells["label"].isna(), "cells without a label")
            drop(selection.cells["label"].isin(self.drop_labels), f"cells labelled {listing(self.drop_labels)}")
            least = SMALLEST_POPULATION * (task == "classify") if self.min_population is None else self.min_population
            small = [name for name, size in selection.sizes("label").items() if size < least]
            drop(
                selection.cells["label"].isin(small),
                f"cells of populations under {least} cells: {listing(small)}",
            )
        expressed = store.table(dataset.matrix.genes_table)["detected"] > 0
        if not expressed.all():
            notes.append(f"Left out {(~expressed).sum():,} genes that no cell expresses.")
        role, plural = ("label", "populations") if task == "classify" else ("batch", "batches")
        if len(left := selection.sizes(role)) < 2:
            found = f"only {listing(left)}" if left else "no cells"
            raise InputError(
                f"Data set {dataset.name!r} needs two {plural} or more, and has {found} left. " + " ".join(notes)
            )
        return Filtered(dataset, selection.take_genes(expressed), tuple(notes))


def _require_column(dataset: Dataset, role: str) -> None:
    if getattr(dataset.config, role) is None:
        raise InputError(
            f"Data set {dataset.name!r} needs a {role} column (--{role}). "
            f"Its columns are: {listing(dataset.annotations, 20) or 'none'}."
        )
