"""The task that compares the markers of a corrected matrix with those of each uncorrected batch."""

from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from scgrid.core.types import Array, Matrix
from scgrid.grid.execution.context import TaskContext
from scgrid.grid.integration.annotations import Annotations
from scgrid.grid.integration.outputs import Output
from scgrid.metrics.marker_genes import can_be_tested, find_markers, multiple_site_jaccard, recall
from scgrid.metrics.mixing import crosstab
from scgrid.numerics.sampling import group_rows, sample_rows
from scgrid.numerics.statistics import row_sums, scale_rows

MARKER_CELLS = 100_000
LARGEST_LOG = 50


def run(
    context: TaskContext,
    cells: str,
    *,
    min_log_fold_change: float,
    min_share: float,
    restore_lengths: bool,
    log2: bool,
    listed: dict[str, list[str]],
) -> None:
    """`listed` has the user's marker genes of each type, in the data's spelling."""
    known = Annotations.load(context.store, cells)
    assert known.types is not None
    rows = sample_rows(len(known.types), MARKER_CELLS, known.types)
    types, batches = known.types[rows], known.batches[rows]
    output, uncorrected = (Output(context, record) for record in context.inputs)
    after, before = output.take(rows), uncorrected.take(rows, uncorrected.columns_of(output))
    if restore_lengths:
        scale_rows(after, np.sqrt(row_sums(before, power=2) / np.maximum(row_sums(after, power=2), 1e-30)))
    if log2:
        after, before = after * np.float32(np.log(2)), before * np.float32(np.log(2))
    if after.max() > LARGEST_LOG:
        context.notes.append(f"A matrix with values above {LARGEST_LOG} is not logged, so it has no marker scores.")
        return
    find = partial(find_markers, min_log_fold_change=min_log_fold_change, min_share=min_share)
    merged = find(after, types)
    merged = merged.assign(population=known.type_names[merged["type"]], gene=output.genes[merged["column"]])
    context.add_table("markers", merged[["population", "gene", "log_fold_change", "p_adjusted"]])
    per_batch = [find(before[members], types[members]) for members in group_rows(batches) if len(members)]
    _preservation(context, known.type_names, crosstab(types, batches), [merged, *per_batch])
    if listed:
        _overlap(context, listed, merged, set(output.genes))


def _preservation(context: TaskContext, names: Array, counts: Matrix, found: list[pd.DataFrame]) -> None:
    """`found` has the merged markers first. A type's index needs it to be tested in every batch."""
    tested = np.column_stack([can_be_tested(sizes) for sizes in counts.T if sizes.any()])
    rows = []
    for code in np.flatnonzero(can_be_tested(counts.sum(axis=1))):
        sets = [set(table["column"].to_numpy()[table["type"].to_numpy() == code]) for table in found]
        jaccard = multiple_site_jaccard(sets) if tested[code].all() else np.nan
        rows.append((names[code], len(sets[0]), jaccard, recall(sets[0], list(compress(sets[1:], tested[code])))))
    table = pd.DataFrame(rows, columns=["population", "markers", "jaccard", "recall"])
    context.add_table("marker_preservation", table)
    context.metrics["marker_share"] = (table["markers"] > 0).mean()
    if table["recall"].notna().any():
        context.metrics["marker_recall"] = table["recall"].mean()
    if ((table["markers"] == 0) & (table["jaccard"] > 0)).any():
        context.notes.append(
            "marker_jaccard stays above 0 for a type that has lost all its markers, as the batches agree with each "
            "other. marker_recall does not."
        )
    if table["jaccard"].notna().any():
        context.metrics["marker_jaccard"] = table["jaccard"].mean()
    else:
        context.notes.append("Where marker_jaccard is missing, no cell type is in every batch and has a marker.")


def _overlap(context: TaskContext, listed: dict[str, list[str]], merged: pd.DataFrame, genes: set[str]) -> None:
    rows = []
    for name, wanted in listed.items():
        found = set(merged.loc[(merged["population"] == name) & (merged["log_fold_change"] > 0), "gene"])
        rows.append((name, len(wanted), len(genes.intersection(wanted)), len(found), len(found.intersection(wanted))))
    table = pd.DataFrame(rows, columns=["population", "listed", "analysed", "markers", "recovered"])
    table["share"] = table["recovered"] / table["analysed"].where(table["analysed"] > 0)
    context.add_table("marker_overlap", table)
    context.metrics["marker_overlap"] = table["share"].mean()
