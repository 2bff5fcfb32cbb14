"""Which cells and genes an experiment leaves out. Each is counted in a note."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat

from scgrid.core.errors import InputError, listing
from scgrid.core.settings import Names, OneOrMore, Settings
from scgrid.core.types import TaskKind
from scgrid.grid.label_map import LabelMap
from scgrid.grid.splits import Filtered
from scgrid.storage.dataset import StoredMatrix
from scgrid.storage.store import Store
from scgrid.storage.totals import totals

SMALLEST_POPULATION = 10


class Filters(Settings):
    """They apply once, in the order of the fields."""

    keep_cells: dict[str, Names] = {}
    """Columns, each with the values that a cell must have."""
    drop_cells: dict[str, Names] = {}
    label_map: LabelMap = {}
    drop_labels: Annotated[tuple[str, ...], OneOrMore] = ()
    keep_labels: Names | None = None
    max_mads: PositiveFloat | None = None
    """How far a cell's log number of detected genes may lie below the median, in MADs scaled as R scales them."""

    drop_genes: Annotated[tuple[re.Pattern[str], ...], OneOrMore] = ()
    """Regular expressions that are searched for in the genes' names."""
    min_cells: NonNegativeInt = 0
    """In which a gene is detected."""
    min_genes: NonNegativeInt = 0
    """That are detected in a cell."""
    min_counts: NonNegativeFloat = 0
    min_batch_share: float = Field(0, ge=0, le=0.5)
    min_label_share: float = Field(0, ge=0, le=0.5)
    min_population: NonNegativeInt | None = None
    """10 for classification and 0 for integration if left out."""
    drop_constant: bool = False
    """Genes, then cells, without variance."""

    def before_pooling(self, store: Store, data: Filtered) -> Filtered:
        """The filters that judge each data set by itself."""
        data = data.drop_cells(data.selection.cells["detected"] == 0, "empty cells")
        for columns, keep in ((self.keep_cells, True), (self.drop_cells, False)):
            for column, values in columns.items():
                data = data.noting(*_absent(values, data.dataset.column(column).unique(), f"the {column!r}"))
                what = f"cells whose {column!r} is {'not ' * keep}{listing(values)}"
                data = data.drop_cells(data.column(column).isin(values) != keep, what)
        if "label" in data.selection.cells:
            data = self._by_label(data)
        if self.max_mads and len(data.selection):
            from scipy.stats import median_abs_deviation  # slow to import, and most runs do without

            logs = np.log(data.selection.cells["detected"].to_numpy())
            lowest = np.median(logs) - self.max_mads * median_abs_deviation(logs, scale="normal")
            what = f"cells with under {np.exp(lowest):,.0f} detected genes, {self.max_mads:g} MADs below the median"
            data = data.drop_cells(logs < lowest, what)
        silent = store.table(data.dataset.matrix.genes_table)["detected"] == 0
        return data.drop_genes(silent, "genes that no cell expresses")

    def after_pooling(self, store: Store, data: Filtered, task: TaskKind) -> Filtered:
        """BatchBench's quality control, and the small populations."""
        if task == "integrate" and "batch" in data.selection.cells:
            data = data.drop_cells(data.selection.cells["batch"].isna(), "cells without a batch")
        data = self._by_values(store, data)
        data = _without_small(data, "batch", share=self.min_batch_share)
        data = _without_small(data, "label", share=self.min_label_share)
        least = SMALLEST_POPULATION * (task == "classify") if self.min_population is None else self.min_population
        data = _without_small(data, "label", cells=least)
        if self.drop_constant and _has_values(data):
            data = data.drop_genes(totals(store, data.selection).genes["constant"], "genes without variance")
        if self.drop_constant and _has_values(data):
            data = data.drop_cells(totals(store, data.selection).cells["constant"], "cells without variance")
        return data

    def unused(self, labels: set[str]) -> list[str]:
        """Notes on the names in these filters that are none of an experiment's labels, as a misspelt one is."""
        renamed = {self.label_map.get(label, label) for label in labels}
        named = (*self.drop_labels, *(self.keep_labels or ()))
        return _absent(self.label_map, labels, "the label") + _absent(named, renamed, "the label")

    def _by_label(self, data: Filtered) -> Filtered:
        data = data.drop_cells(data.selection.cells["label"].isna(), "cells without a label")
        if used := {old: self.label_map[old] for old in data.selection.sizes("label") if old in self.label_map}:
            labels = data.selection.cells["label"].map(lambda name: used.get(name, name)).to_numpy(object)
            pairs = ", ".join(f"{old!r} as {new!r}" for old, new in used.items())
            data = replace(data, selection=data.selection.with_role("label", labels)).noting(f"Read {pairs}.")
        present = data.selection.sizes("label")
        unwanted = [name for name in present if name in self.drop_labels or name not in (self.keep_labels or present)]
        return data.drop_cells(data.selection.cells["label"].isin(unwanted), f"cells labelled {listing(unwanted)}")

    def _by_values(self, store: Store, data: Filtered) -> Filtered:
        for pattern in self.drop_genes:
            found = np.array([bool(pattern.search(gene)) for gene in data.selection.genes["gene"]], bool)
            data = data.drop_genes(found, f"genes that match {pattern.pattern!r}")
        if self.min_cells and _has_values(data):
            rare = totals(store, data.selection).genes["detected"] < self.min_cells
            data = data.drop_genes(rare, f"genes detected in under {self.min_cells:,} cells")
        if self.min_counts:
            _require_unlogged(store, data)
        if (self.min_genes or self.min_counts) and _has_values(data):
            cells = totals(store, data.selection).cells
            sparse, shallow = cells["detected"] < self.min_genes, cells["total"] < self.min_counts
            data = data.drop_cells(sparse, f"cells with under {self.min_genes:,} detected genes")
            data = data.drop_cells(shallow[~sparse], f"cells with under {self.min_counts:,g} counts")
        return data


def _has_values(data: Filtered) -> bool:
    return len(data.selection) > 0 and len(data.selection.genes) > 0


def _without_small(data: Filtered, role: str, *, cells: int = 0, share: float = 0) -> Filtered:
    sizes = data.selection.sizes(role)
    small = [name for name, size in sizes.items() if size < cells or size / len(data.selection) < share]
    if not small:
        return data
    limit = f"{cells:,}" if cells else f"{100 * share:g}% of the"
    what = f"cells of {'populations' if role == 'label' else 'batches'} under {limit} cells: {listing(small)}"
    return data.drop_cells(data.selection.cells[role].isin(small), what)


def _absent(named: Iterable[str], present: Iterable[str], what: str) -> list[str]:
    absent = sorted(set(named) - set(present))
    return [f"The filters name {what} {listing(absent)}, which no cell has."] if absent else []


def _require_unlogged(store: Store, data: Filtered) -> None:
    if any(StoredMatrix.open(store, key).scale.startswith("log") for key in data.selection.cells["matrix"].unique()):
        raise InputError(f"Data set {data.dataset.name!r} holds logs, so `min_counts` cannot apply. Use `min_genes`.")
