"""Training on a reference and labelling a query in this process, outside any grid."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from scgrid.core.errors import InputError, Skip
from scgrid.core.types import Array, Cells
from scgrid.grid.classification.classify import predictions
from scgrid.grid.classification.corrected_input import batch_names, from_corrected, output_form, pair_problem
from scgrid.grid.classification.recipe import Recipe
from scgrid.grid.classification.rejection import rejections
from scgrid.grid.classification.scored_cells import predicted
from scgrid.grid.execution.meter import Meter
from scgrid.grid.method_input import Loaded, with_selected_genes
from scgrid.grid.planned_input import PlannedInput
from scgrid.methods.checks import BadOutput, checked_correction
from scgrid.methods.contract import Classifier, Corrector, Method
from scgrid.methods.markers.classifier import MarkerClassifier
from scgrid.methods.normalisation import Normalisation
from scgrid.methods.novelty import NORMALISATION, measure_novelty
from scgrid.methods.registry import missing_package
from scgrid.storage.dataset import StoredMatrix
from scgrid.storage.selection import Selection
from scgrid.storage.store import Store

COLUMNS = ["label", "confidence", "rejected", "reason", "best", "novelty", "novelty_p"]


@dataclass(frozen=True)
class Side:
    """The reference or the query. They may lie in different stores."""

    store: Store
    selection: Selection

    def take_genes(self, columns: Array) -> Self:
        return replace(self, selection=self.selection.take_genes(columns))

    def planned(self) -> PlannedInput:
        return PlannedInput.of(self.selection, scale_of=lambda key: StoredMatrix.open(self.store, key).scale)

    def normalised(self, target: Normalisation) -> Cells:
        return Loaded.of(self.store, self.selection).normalised(target)


def transfer_labels(
    recipe: Recipe, reference: Side, query: Side, novelty: float | None
) -> tuple[pd.DataFrame, list[str]]:
    """A row of `COLUMNS` for each query cell, and notes. Both sides have the same genes."""
    method = recipe.classifier.method
    assert isinstance(method, Classifier)
    is_filled = np.diff(query.normalised("linear").matrix.indptr) > 0
    if not is_filled.any():
        raise InputError("No query cell expresses any gene that it shares with the reference.")
    query = replace(query, selection=query.selection.take(is_filled))
    notes = method.check_names(reference.selection.sizes("label")) if isinstance(method, MarkerClassifier) else []
    try:
        cells = _classified(recipe, method, reference, query)
        if novelty is not None:
            found = measure_novelty(reference.normalised(NORMALISATION), query.normalised(NORMALISATION))
            cells = cells.join(found.cells)
            if found.batch_allowance > 1:
                notes.append(
                    "The query's known populations all differ from the reference's. That was taken for a batch "
                    f"effect, and the novelty scores were divided by up to {found.batch_allowance:.1f}. A new type "
                    "that resembles a known one may then pass for it."
                )
        reasons = rejections(cells, method.threshold, novelty)
    except (Skip, BadOutput) as error:
        raise InputError(f"{recipe.classifier.name} cannot label this query: {error}.") from None
    cells["reason"] = reasons.idxmax(axis=1).where(reasons.any(axis=1))
    cells = cells.set_axis(np.flatnonzero(is_filled)).reindex(index=range(len(is_filled)), columns=COLUMNS)
    cells["reason"] = cells["reason"].where(is_filled, "empty").astype("category")
    cells["rejected"] = cells["reason"].notna()
    cells["label"] = predicted(cells)
    return cells, notes


def _classified(recipe: Recipe, method: Classifier, reference: Side, query: Side) -> pd.DataFrame:
    known, unknown = _inputs(recipe, method, reference, query)
    return predictions(method, known, unknown, Meter())[0]


def _inputs(recipe: Recipe, method: Classifier, reference: Side, query: Side) -> list[Cells]:
    known, unknown = reference.planned(), query.planned()
    given = PlannedInput(replace(known.shape, query_cells=len(query.selection)), known.scales | unknown.scales)
    if recipe.corrector is None:
        _require(method, given.skip_reason(method))
        sides = (side.normalised(method.normalisation) for side in (reference, query))
        return with_selected_genes(method, *sides, stored=known.scales)
    corrector = recipe.corrector.method
    assert isinstance(corrector, Corrector)
    batches = pd.concat(["reference " + batch_names(reference.selection), "query " + batch_names(query.selection)])
    shape = replace(known.shape, cells=len(batches), batch_sizes=batches.value_counts().to_dict())
    _require(method, pair_problem(corrector, method))
    _require(corrector, replace(given, shape=shape).skip_reason(corrector))
    matrix = sparse.vstack([side.normalised(corrector.normalisation).matrix for side in (reference, query)], "csr")
    genes = reference.selection.genes["gene"].to_numpy(object)
    (whole,) = with_selected_genes(corrector, Cells(matrix, genes, batches.to_numpy(object)), stored=given.scales)
    output = checked_correction(corrector.correct(whole), whole, corrector.output)
    rows = np.split(np.arange(len(whole)), [len(reference.selection)])
    parts = [(rows[0], reference.selection), (rows[1], query.selection)]
    return from_corrected(method, output, whole.genes, parts, output_form(corrector))


def _require(method: Method, problem: str | None) -> None:
    if reason := missing_package(type(method)) or problem:
        raise Skip(reason)
