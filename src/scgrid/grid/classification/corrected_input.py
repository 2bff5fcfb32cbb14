"""The cells that a corrector gets ahead of a classifier, and the classifier's input from its output."""

from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from scgrid.core.types import Array, Cells, Matrix
from scgrid.grid.method_input import annotated
from scgrid.methods.contract import Classifier, Corrector
from scgrid.methods.gene_selection import select_genes
from scgrid.numerics.blocks import dense
from scgrid.numerics.statistics import moments
from scgrid.storage.selection import Selection

CELL = ["matrix", "row"]
SPREAD = 10
"""The root mean square distance of cells from their centre; about that of log expression's leading PCs."""

OutputForm: TypeAlias = Literal["expression", "unit_length", "embedding"]


def output_form(corrector: Corrector) -> OutputForm:
    return "embedding" if corrector.output == "embedding" else "unit_length" if corrector.unit_length else "expression"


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
    whole = Selection.stacked(selections)
    return whole.take(whole.cells.drop_duplicates(CELL).sort_values(CELL).index)


def joined(train: Selection, query: Selection) -> Selection:
    """Both without labels, and with a batch for every cell."""
    whole = union(train.without("label"), query.without("label"))
    return whole.with_role("batch", batch_names(whole))


def batch_names(selection: Selection) -> pd.Series:
    """Each cell's batch, else its group, else empty text."""
    cells = selection.cells
    role = selection.first_role("batch", "group")
    return pd.Series(cells[role].to_numpy(object, na_value="") if role else "", cells.index, object)


def rows_in(whole: Selection, part: Selection) -> Array:
    return np.asarray(
        pd.MultiIndex.from_frame(whole.cells[CELL]).get_indexer(pd.MultiIndex.from_frame(part.cells[CELL]))
    )


def from_corrected(
    method: Classifier, output: Matrix, genes: Array, parts: list[tuple[Array, Selection]], form: OutputForm
) -> list[Cells]:
    """A corrector's output as the classifier takes it. Each part is its rows and its cells, training cells first."""
    if form == "embedding":
        genes = np.array([f"dimension {number}" for number in range(output.shape[1])], dtype=object)
    given = [annotated(output[rows], genes, selection) for rows, selection in parts]
    if form != "embedding" and method.genes != "all" and method.genes < len(genes):
        # Dropout and dispersion mean nothing once values can be negative.
        columns = select_genes(given[0], method.genes, "variance", logged=True)
        given = [cells.take_genes(columns) for cells in given]
    given = [replace(cells, matrix=np.ascontiguousarray(dense(cells.matrix, np.float32))) for cells in given]
    # On an arbitrary scale a classifier's penalty would decide which corrector looks best.
    if form != "expression" and (variance := moments(given[0].matrix).variances().sum()) > 0:
        for cells in given:
            cells.matrix[:] *= SPREAD / np.sqrt(variance)
    return given
