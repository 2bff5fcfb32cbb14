"""The task that puts a result made elsewhere in the place of a corrector's output, and how it is planned."""

from typing import Any

import numpy as np
import pandas as pd

from scgrid.core.errors import InputError
from scgrid.core.gene_names import find_genes
from scgrid.core.types import OutputKind
from scgrid.grid.execution.context import TaskContext
from scgrid.methods.correct.precomputed import Precomputed
from scgrid.storage.cell_ids import unique_cell_names
from scgrid.storage.precomputed import keep, read_foreign, read_kept
from scgrid.storage.selection import Selection
from scgrid.storage.store import Store


def take_in(store: Store, method: Precomputed, selection: Selection, source: Any) -> tuple[dict[str, Any], list[str]]:
    """The task's arguments, which are keys of content in the store, and notes on the matching of genes."""
    name = f"the precomputed {method.kind} {' '.join(method.slot or ())}".strip()
    try:
        if method.file and not method.file.exists():
            raise InputError("the file does not exist.")
        foreign = read_foreign(source, method.slot, method.kind)
        rows = foreign.rows_of(unique_cell_names(store, selection.cells))
        genes, notes = pd.DataFrame({"gene": pd.Series(dtype=str), "column": pd.Series(dtype=int)}), []
        if method.kind == "matrix":
            known = selection.genes["gene"].to_numpy(object)
            found = find_genes(foreign.columns.to_numpy(object), known, source=name)
            columns, notes = np.flatnonzero(found.positions >= 0), found.notes
            genes = pd.DataFrame({"gene": known[found.positions[columns]], "column": columns})
        tables = {"rows": store.put_table(pd.DataFrame({"row": rows})), "genes": store.put_table(genes)}
        return tables | {"values": keep(store, foreign.values, rows), "kind": method.kind}, notes
    except (InputError, OSError, KeyError, ValueError) as error:
        raise InputError(f"Cannot use {name} of {method.file or 'the data'}: {error}") from None


def run(context: TaskContext, values: str, rows: str, genes: str, kind: OutputKind) -> None:
    positions, table = context.store.table(rows)["row"].to_numpy(), context.store.table(genes)
    columns = {"graph": positions, "matrix": table["column"].to_numpy()}.get(kind)
    context.write_matrix("output", read_kept(context.store, values, positions, columns))
    context.write_table("genes", table[["gene"]])
