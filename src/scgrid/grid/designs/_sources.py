"""What a design across data sets trains and tests on: whole data sets, their batches, or parts of one file."""

from dataclasses import replace
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import PositiveInt, model_validator

from scgrid.core.errors import InputError, listing, unknown
from scgrid.core.settings import Names, Settings
from scgrid.grid.splits import Filtered, TooLittle
from scgrid.storage.selection import cell_names
from scgrid.storage.store import Store


class Portion(Settings):
    """Some cells of a file that has no column to tell its studies apart."""

    dataset: str | None = None
    """Needed if the experiment has several."""
    rows: tuple[PositiveInt, PositiveInt] | None = None
    """The first and the last, counted from 1."""
    prefix: Names | None = None
    """What the cells' IDs start with."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.rows and self.rows[0] > self.rows[1]:
            raise ValueError("rows takes the first row, then the last")
        return self

    def of(self, datasets: dict[str, Filtered], store: Store) -> Filtered:
        name = self.dataset or (next(iter(datasets)) if len(datasets) == 1 else None)
        if name is None:
            raise InputError(f"Each source must name its `dataset`: {listing(datasets)}.")
        if name not in datasets:
            raise InputError(unknown("data set", name, datasets))
        data = datasets[name]
        cells = data.selection.cells
        kept = np.ones(len(cells), bool)
        if self.rows:
            if self.rows[1] > (size := len(data.dataset.annotations)):
                raise InputError(f"Data set {name!r} has {size:,} rows, but a source ends at row {self.rows[1]:,}.")
            kept &= (cells["row"] + 1).between(*self.rows).to_numpy()
        if self.prefix:
            kept &= pd.Series(cell_names(store, cells)).str.startswith(self.prefix).to_numpy()
        return replace(data, selection=data.selection.take(kept))


def find_sources(
    wanted: Literal["datasets", "batches"] | dict[str, Portion], data: list[Filtered], store: Store
) -> dict[str, Filtered]:
    datasets = {one.dataset.name: one for one in data}
    if isinstance(wanted, dict):
        sources = {name: portion.of(datasets, store) for name, portion in wanted.items()}
    elif wanted == "batches":
        sources = {
            f"{name} {batch}" if len(data) > 1 else batch: part
            for name, one in datasets.items()
            for batch, part in _batches(one).items()
        }
    else:
        sources = datasets
    if empty := [name for name, source in sources.items() if not len(source.selection)]:
        raise InputError(f"No cell is left in the source {listing(empty)}. Check its `rows` or `prefix`.")
    if len(sources) < 2:
        raise TooLittle(
            f"The design needs two sources or more, and has only {listing(sources)}. "
            "List more data sets, or set `sources: batches`."
        )
    return sources


def _batches(data: Filtered) -> dict[str, Filtered]:
    if "batch" not in data.selection.cells:
        raise InputError(f"Data set {data.dataset.name!r} needs a batch column for `sources: batches`.")
    data = data.drop_cells(data.selection.cells["batch"].isna(), "cells without a batch")
    batches, unbatched = data.selection.cells["batch"], data.selection.without("batch")
    return {name: replace(data, selection=unbatched.take(batches == name)) for name in sorted(batches.unique())}
