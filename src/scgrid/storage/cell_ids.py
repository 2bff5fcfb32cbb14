"""IDs that tell cells apart when pooled data sets share barcodes."""

import pandas as pd

from scgrid.core.types import Array
from scgrid.storage.selection import cell_names
from scgrid.storage.store import Store


def unique_cell_names(store: Store, cells: pd.DataFrame) -> Array:
    """The cells' IDs. If two cells share one, all get `-` and their data set, as from `anndata.concat`."""
    names = cell_names(store, cells)
    if pd.Index(names[~cells.duplicated(["matrix", "row"])]).is_unique:
        return names
    return names + "-" + cells["batch"].to_numpy(object)  # a pooled cell's batch is its data set
