"""One method's predictions or corrected data, in the input's cell order."""

from typing import Any

import pandas as pd

from scgrid.core.errors import InputError
from scgrid.grid.classification.scored_cells import predicted
from scgrid.grid.plan import Entry
from scgrid.grid.summary import Outcomes
from scgrid.storage.cell_ids import unique_cell_names
from scgrid.storage.matrices import read_matrix
from scgrid.storage.record import Record
from scgrid.storage.selection import ROLES


def _finished(outcomes: Outcomes, entry: Entry, key: str) -> Record:
    record = outcomes.record(key)
    if record is None or record.status != "done":
        state = f"{record.status}: {record.reason}" if record else "pending"
        raise InputError(f"{entry.method} has no whole result to export ({outcomes.plan.titles[key]} is {state}).")
    return record


def predictions(outcomes: Outcomes, entry: Entry) -> pd.DataFrame:
    """`cell, split, truth, predicted, confidence`; `predicted` is missing for a rejected cell."""
    store = outcomes.store
    tables = [
        store.output_table(_finished(outcomes, entry, part.scores[0]), "cells").assign(split=part.split)
        for part in entry.parts[:-1]
    ]
    cells = pd.concat(tables).sort_values(["matrix", "row"], kind="stable", ignore_index=True)
    cells = cells.assign(cell=unique_cell_names(store, cells), predicted=predicted(cells))
    return cells[["cell", "split", "truth", "predicted", "confidence"]]


def corrected(outcomes: Outcomes, entry: Entry) -> Any:
    """An AnnData with `X`, `obsm["X_emb"]` or `obsp["connectivities"]`, by the corrector's output kind.

    `obs` has the entropies, and `obsm["X_umap"]` is NaN for cells outside the embedded sample.
    """
    from anndata import AnnData

    store, part = outcomes.store, entry.parts[-1]
    output, scores = (_finished(outcomes, entry, key) for key in (part.costs + part.scores)[:2])
    cells = store.output_table(scores, "cells")
    shown = [name for name in cells if name in ROLES or name.endswith("_entropy")]
    fields: dict[str, Any] = {"obs": cells[shown].set_axis(unique_cell_names(store, cells)), "obsm": {}}
    values = read_matrix(store.matrix_address(output.output, "output"))
    if entry.traits["output"] == "matrix":
        fields |= {"X": values, "var": pd.DataFrame(index=store.output_table(output, "genes")["gene"].to_numpy(object))}
    elif entry.traits["output"] == "embedding":
        fields["obsm"]["X_emb"] = values
    else:
        fields["obsp"] = {"connectivities": values}
    if (umap := outcomes.output_table(entry, "umap")) is not None:
        fields["obsm"]["X_umap"] = umap.set_index("position")[["x", "y"]].reindex(cells.index).to_numpy()
    return AnnData(**fields)
