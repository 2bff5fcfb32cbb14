"""The split on which the original classifiers were run, with their labels, for tests and benchmarks."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from anndata import read_h5ad

from scgrid.core.types import Cells
from scgrid.grid.method_input import with_selected_genes
from scgrid.methods.checks import checked_prediction
from scgrid.methods.normalisation import normalise
from scgrid.methods.registry import find_method
from tests.support import as_cells

BARON, ZHENG = DATASETS = ("pancreas_baron_mouse", "pbmc_zheng_sorted_3874")
REJECTED = "(rejected)"
_UNLABELLED_WORDS = r"[Uu]nassigned|[Uu]nknown|rand|Node\d+"


@dataclass(frozen=True)
class ReferenceSplit:
    """Raw counts. Do not change them: every caller gets the same objects."""

    cells: Cells
    """All cells, labelled."""
    train: Cells
    query: Cells
    """Fold 0, without labels."""
    table: pd.DataFrame
    """A row for each of `cells`: `fold`, `cell_type`, and a column for each run of an original."""

    def original(self, column):
        """The query's labels in a column, with `REJECTED` for each tool's word for no label."""
        labels = self.table.loc[self.table["fold"] == 0, column]
        return labels.mask(labels.str.fullmatch(_UNLABELLED_WORDS), REJECTED).to_numpy(object)

    @property
    def truth(self):
        return self.original("cell_type")


@cache
def reference_split(shared, dataset):
    table = pd.read_csv(shared / "reference" / "classify" / f"{dataset}.csv.gz", index_col="cell")
    data = read_h5ad(shared / "data" / f"{dataset}.h5ad")
    cells = as_cells(data).take_cells(data.obs_names.get_indexer(table.index))
    cells = cells.take_genes(np.flatnonzero(cells.matrix.sum(axis=0)))
    cells = replace(cells, labels=table["cell_type"].to_numpy(object), batches=None)
    tested = table["fold"].to_numpy() == 0
    query = replace(cells.take_cells(np.flatnonzero(tested)), labels=None)
    return ReferenceSplit(cells, cells.take_cells(np.flatnonzero(~tested)), query, table)


def paper_method(name, **settings):
    """A classifier as `preset: paper` configures it."""
    kind = find_method(name, "classify")
    return kind.parse(kind.paper | settings, where=name)


def classify(method, train, query):
    """What a run does with raw counts: normalise, select genes, fit, predict and check."""
    copies = [replace(cells, matrix=cells.matrix.copy()) for cells in (train, query)]
    for cells in copies:
        normalise(cells.matrix, "counts", method.normalisation)
    train, query = with_selected_genes(method, *copies)
    return checked_prediction(method.fit(train)(query), train, query)


def final_labels(method, train, query):
    """The labels after the method's threshold, with `REJECTED` for no label."""
    prediction = classify(method, train, query)
    below = False if method.threshold is None else prediction.confidence < method.threshold
    return np.where(prediction.rejected | below, REJECTED, prediction.labels)
