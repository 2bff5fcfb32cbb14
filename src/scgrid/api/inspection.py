"""What scgrid makes of a data file, before anything runs."""

import tempfile
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from scgrid.core.errors import listing
from scgrid.core.gene_names import kind_of_names
from scgrid.grid.filters import SMALLEST_POPULATION
from scgrid.grid.label_spelling import spelling_notes
from scgrid.storage.dataset import Dataset
from scgrid.storage.ingest import ingest, short_name
from scgrid.storage.roles import assign_roles, candidates, likely_batches, likely_labels
from scgrid.storage.selection import Selection
from scgrid.storage.source import DatasetConfig, listed
from scgrid.storage.store import Store

MOST_BATCHES_SHOWN = 12


@dataclass(frozen=True)
class Inspection:
    dataset: Dataset
    """Its config has the likeliest label and batch, where none was given."""
    genes: pd.Series
    gene_kind: str
    median_genes: float
    label_columns: dict[str, int]
    """The candidates, each with its number of values."""
    batch_columns: dict[str, int]
    populations: pd.DataFrame | None
    """Cells of each population: in all, and by batch."""
    problems: list[str]


def inspect_data(options: dict[str, Any]) -> Inspection:
    """`options` are the settings of a data set. Every value is read and checked, as for a run."""
    config = DatasetConfig.parse(options, where="Data")
    with tempfile.TemporaryDirectory() as scratch, Store.claim(scratch) as store:
        dataset = ingest(store, short_name(listed(config.path)[0]), config)
        annotations, config = dataset.annotations, dataset.config
        labels = [name for name in likely_labels(annotations) if name not in (config.batch, config.group)]
        batches = likely_batches(annotations)
        label = config.label or next(iter(labels), None)
        batch = config.batch or next((name for name in batches if name != label), None)
        config, notes = assign_roles(config.model_copy(update={"label": label, "batch": batch}), annotations, [], None)
        dataset = replace(dataset, config=config, notes=tuple(dict.fromkeys((*dataset.notes, *notes))))
        selection = Selection.whole(store, dataset)
        genes = store.table(dataset.matrix.genes_table)
    batches += [name for name in candidates(annotations) if name not in (*batches, *labels)]
    return Inspection(
        dataset,
        genes["gene"],
        kind_of_names(genes["gene"]),
        float(selection.cells["detected"].median()),
        {name: annotations[name].nunique() for name in labels},
        {name: annotations[name].nunique() for name in batches},
        _populations(selection.cells) if label else None,
        _problems(selection, int((genes["detected"] == 0).sum())),
    )


def _populations(cells: pd.DataFrame) -> pd.DataFrame:
    table = cells["label"].value_counts().to_frame("all cells")
    if "batch" in cells and cells["batch"].nunique() <= MOST_BATCHES_SHOWN:
        table = pd.concat([table, pd.crosstab(cells["label"], cells["batch"]).reindex(table.index)], axis=1)
    return table.fillna(0).astype(int)


def _problems(selection: Selection, silent_genes: int) -> list[str]:
    cells, sizes = selection.cells, selection.sizes("label")
    left_out = {"empty cells": (cells["detected"] == 0).sum(), "genes that no cell expresses": silent_genes}
    left_out |= {f"cells without a {role}": cells[role].isna().sum() for role in ("label", "batch") if role in cells}
    problems = [f"There are {count:,} {what}." for what, count in left_out.items() if count]
    if "label" not in cells:
        return [*problems, "No column of cell types was found. Name one with --label, or give a table with --labels."]
    if small := [name for name, size in sizes.items() if size < SMALLEST_POPULATION]:
        problems.append(f"Classification leaves out populations under {SMALLEST_POPULATION} cells: {listing(small)}.")
    if len(sizes) - len(small) < 2:
        problems.append(f"Classification needs two populations or more, and {len(sizes) - len(small)} would be left.")
    if len(selection.sizes("batch")) > 1:
        spread = cells.groupby("label", observed=True)["batch"].nunique()
        if len(lone := spread.index[spread == 1]):
            problems.append(f"In one batch only, so unseen when that batch is held out: {listing(lone)}.")
    return problems + spelling_notes(selection)
