"""Bringing data sets, or parts of them, onto their shared genes, each as one batch."""

from dataclasses import replace

import numpy as np
import pandas as pd

from scgrid.core.errors import InputError, listing
from scgrid.core.gene_names import match_genes
from scgrid.core.settings import InputFile
from scgrid.grid.orthologs import match_orthologs
from scgrid.grid.splits import Filtered
from scgrid.storage.selection import Selection

SOURCE = "data set"
"""What the pooled batch column is called in notes."""


def aligned(sources: dict[str, Filtered], orthologs: InputFile | None) -> tuple[dict[str, Selection], list[str]]:
    """Each source's cells on the shared genes, named as in the first, and the notes of all.

    A source's name becomes its cells' batch. Its own groups, or else batches, become their groups.
    """
    datasets = {data.dataset.name: data for data in sources.values()}
    notes = [f"{name}: {note}" if len(datasets) > 1 else note for name, data in datasets.items() for note in data.notes]
    genes, gene_notes = _shared_genes(list(datasets.values()), orthologs)
    selections = {name: replace(data.selection, genes=genes) for name, data in sources.items()}
    has_groups = any(selection.first_role("group", "batch") for selection in selections.values())
    for name, selection in selections.items():
        if has_groups:
            selection = selection.with_role("group", _groups(name, selection))
        selections[name] = selection.with_role("batch", name)
    if pd.concat([selection.cells[["matrix", "row"]] for selection in selections.values()]).duplicated().any():
        raise InputError(f"{listing(sources)} have cells in common, so they cannot be pooled or tested on each other.")
    scales = sorted({data.dataset.matrix.scale for data in datasets.values()})
    if len(scales) > 1 and {"log", "log2"} & set(scales):
        notes.append(
            f"The data sets are on different scales ({listing(scales)}), which can pass for a batch effect: correctors "
            "take stored logs as they are. `normalisation: log_cp10k` brings all to one."
        )
    return selections, notes + gene_notes


def pooled(data: list[Filtered], orthologs: InputFile | None) -> Filtered:
    """One data set of all, without the users' other columns."""
    sources = {one.dataset.name: one for one in data}
    if len(sources) < 2:
        raise InputError(f"`pool` needs two data sets or more, and has only {listing(sources)}.")
    if len({"label" in one.selection.cells for one in data}) > 1:
        raise InputError(f"To pool {listing(sources)}, name a label column for all of them or for none.")
    selections, notes = aligned(sources, orthologs)
    config = data[0].dataset.config.model_copy(update={"batch": SOURCE, "group": f"{SOURCE} and group"})
    dataset = replace(data[0].dataset, name="+".join(sources), config=config, annotations=pd.DataFrame())
    return Filtered(dataset, Selection.stacked(list(selections.values())), tuple(notes))


def _groups(source: str, selection: Selection) -> pd.Series | str:
    """Prefixed, as two studies may both have a donor 1."""
    role = selection.first_role("group", "batch")
    return selection.cells[role].cat.rename_categories(lambda name: f"{source}: {name}") if role else source


def _shared_genes(data: list[Filtered], orthologs: InputFile | None) -> tuple[pd.DataFrame, list[str]]:
    """Names are matched on all genes of each matrix, so that a filter cannot hide a repeated name."""
    matrices = {one.dataset.matrix.key: one.dataset for one in data}
    if len(matrices) == 1:
        return data[0].selection.genes, []
    sides = {dataset.name: dataset.gene_annotations for dataset in matrices.values()}
    match = match_orthologs(sides, orthologs) if orthologs else match_genes(sides)
    positions = pd.DataFrame({key: match.positions[dataset.name] for key, dataset in matrices.items()})
    keys = [one.dataset.matrix.key for one in data]
    kept = np.all([positions[key].isin(one.selection.genes[key]) for key, one in zip(keys, data, strict=True)], axis=0)
    if not kept.any():
        raise InputError(f"The filters leave no gene that {listing(sides)} share.")
    notes = [] if kept.all() else [f"{kept.sum():,} of the shared genes pass the filters in every data set."]
    return data[0].selection.genes.merge(positions[kept], on=keys[0]), match.notes + notes
