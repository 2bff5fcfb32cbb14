"""A checked data set in the store."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from scgrid.core.errors import InputError, unknown
from scgrid.core.types import Array, Matrix, Scale
from scgrid.storage.matrices import read_matrix
from scgrid.storage.source import DatasetConfig
from scgrid.storage.store import Store

DATA = "store/data"


@dataclass(frozen=True)
class StoredMatrix:
    """One per content: the values, their scale, and the cell and gene names. Annotations are apart."""

    key: str
    scale: Scale
    folder: str
    files: dict[str, int]
    cells_table: str
    """Columns `cell` and `detected`, the number of genes above zero."""
    genes_table: str
    """Columns `gene` and `detected`, the number of cells above zero."""

    @classmethod
    def find(cls, store: Store, key: str) -> "StoredMatrix | None":
        """None unless it is there and whole."""
        fields: dict[str, Any] | None = store.read_json(f"{DATA}/{key}.json")
        return cls(**fields) if fields and store.folder.holds(fields["folder"], fields["files"]) else None

    @classmethod
    def open(cls, store: Store, key: str) -> "StoredMatrix":
        if found := cls.find(store, key):
            return found
        raise InputError(f"The data set {key} in {store.folder} is damaged. Run the grid again to restore it.")

    def read(self, store: Store, rows: Array | None = None, columns: Array | None = None) -> Matrix:
        return read_matrix(store.folder.address(self.folder), rows, columns)


@dataclass(frozen=True)
class Dataset:
    name: str
    config: DatasetConfig
    matrix: StoredMatrix
    annotations: pd.DataFrame
    """The user's cell columns as text categories, in the matrix's row order."""
    gene_annotations: pd.DataFrame
    notes: tuple[str, ...]
    """What was dropped, matched or assumed in reading it."""
    doubtful_columns: tuple[str, ...] = ()
    """Those of a zarr store with absent chunks. They are refused only if they are used."""

    def column(self, name: str) -> pd.Series:
        if name not in self.annotations:
            raise InputError(f"Data set {self.name!r}: {unknown('column', name, self.annotations)}")
        if name in self.doubtful_columns:
            raise InputError(
                f"Data set {self.name!r}: chunks are missing from the column {name!r}. Copy the store again. "
                "If they held only zeros or the first category, save it as h5ad, or give the column with --labels."
            )
        return self.annotations[name]
