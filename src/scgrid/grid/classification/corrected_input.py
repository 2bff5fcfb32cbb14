"""The cells that a corrector gets ahead of a classifier, and the classifier's input from its output."""

from dataclasses import replace

import numpy as np
import pandas as pd

from scgrid.core.types import Array, Cells, Matrix, OutputKind
from scgrid.grid.method_input import annotated
from scgrid.methods.contract import Classifier, Corrector
from scgrid.methods.gene_selection import select_genes
from scgrid.numerics.blocks import dense
from scgrid.storage.selection import Selection

CELL = ["matrix", "row"]


def pair_problem(corrector: Corrector, classifier: Classifier) -> str | None:
    """Why the classifier cannot follow the corrector, on any data."""
    if corrector.uses_labels:
        return "the corrector needs every cell's label, and may not see those of the query"
    if not classifier.takes_corrected:
        return "the classifier needs uncorrected expression"
    if corrector.output not in classifier.takes_corrected:
        return f"the classifier cannot work on the corrector's {corrector.output}"
    return None


def union(*selections: Selection) -> Selection:
    """Of selections with the same genes: each cell once, in the stored order, however they divide the cells."""
    cells = pd.concat([selection.cells for selection in selections], ignore_index=True)
    names = sorted({key for selection in selections for key in selection.cells["matrix"].unique()})
    cells["matrix"] = pd.Categorical(cells["matrix"], names)
    positions = {key: selection.genes[key] for selection in selections for key in names if key in selection.genes}
    genes = selections[0].genes[["gene"]].assign(**{key: positions[key] for key in names})
    return Selection(cells.drop_duplicates(CELL).sort_values(CELL, ignore_index=True), genes)


def joined(train: Selection, query: Selection) -> Selection:
    """Both without labels, and with a batch for every cell: its batch, else its group, within its data set."""
    whole = union(train.without("label"), query.without("label"))
    names, sources = batch_names(whole), whole.cells["matrix"].cat.codes
    if (sources.groupby(names).nunique() > 1).any():
        names = ("data set " + (sources + 1).astype(str) + " " + names).str.strip()
    return replace(whole, cells=whole.cells.assign(batch=pd.Categorical(names)))


def batch_names(selection: Selection) -> pd.Series:
    """Each cell's batch, else its group, else empty text."""
    cells = selection.cells
    role = next((role for role in ("batch", "group") if role in cells), None)
    return pd.Series(cells[role].to_numpy(object, na_value="") if role else "", cells.index, object)


def rows_in(whole: Selection, part: Selection) -> Array:
    return np.asarray(pd.MultiIndex.from_frame(whole.cells[CELL]).get_indexer(pd.MultiIndex.from_frame(part.cells[CELL])))


def from_corrected(
    method: Classifier, output: Matrix, genes: Array, kind: OutputKind, parts: list[tuple[Array, Selection]]
) -> list[Cells]:
    """A corrector's output as the classifier takes it. Each part is its rows and its cells, training cells first."""
    if kind == "embedding":
        genes = np.array([f"dimension {number}" for number in range(output.shape[1])], dtype=object)
    given = [annotated(output[rows], genes, selection) for rows, selection in parts]
    if kind == "matrix" and method.genes != "all" and method.genes < len(genes):
        # Dropout and dispersion mean nothing once values can be negative.
        columns = select_genes(given[0], method.genes, "variance", logged=True)
        given = [cells.take_genes(columns) for cells in given]
    return [replace(cells, matrix=np.ascontiguousarray(dense(cells.matrix, np.float32))) for cells in given]
