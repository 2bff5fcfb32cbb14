"""Totals of a selection's cells and genes, counted in blocks and kept, so that a resumed run reads no values."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from scgrid.core.fingerprint import fingerprint
from scgrid.core.hashing import digest
from scgrid.numerics.statistics import Moments, moments, row_sums
from scgrid.storage.selection import Selection
from scgrid.storage.store import Store
from scgrid.storage.tables import table_digest


@dataclass(frozen=True)
class Totals:
    """Each table has `detected` (values above zero), `total` and `constant`, from the values as stored."""

    cells: pd.DataFrame
    genes: pd.DataFrame


def totals(store: Store, selection: Selection) -> Totals:
    content = table_digest(selection.cells[["matrix", "row"]]), table_digest(selection.genes)
    name = f"store/totals/{digest(content, fingerprint(__name__).key)}.json"
    if keys := store.read_json(name):
        return Totals(*map(store.table, keys))
    cells, genes = np.zeros((3, len(selection))), np.zeros((3, len(selection.genes)))
    for positions, values, _ in selection.blocks(store):
        cells[:, positions] = row_sums(values), row_sums(values, 2), np.diff(values.indptr)
        block = moments(values)
        genes += np.vstack([block.sums, block.squares, block.detected])
    tables = _table(cells, len(selection.genes)), _table(genes, len(selection))
    store.write_json(name, [store.put_table(table) for table in tables])
    return Totals(*tables)


def _table(sums: np.ndarray, size: int) -> pd.DataFrame:
    constant = Moments(np.array(size), *sums).variances() == 0
    return pd.DataFrame({"detected": sums[2].astype(np.int64), "total": sums[0], "constant": constant})
