"""From a result that was made elsewhere to a matrix in the store, under the key of its content."""

import uuid
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xxhash
from scipy import sparse

from scgrid.core.errors import InputError, listing, unknown
from scgrid.core.hashing import digest
from scgrid.core.types import Array, Matrix, OutputKind
from scgrid.numerics.blocks import dense, row_blocks
from scgrid.storage.matrices import read_matrix, write_matrix
from scgrid.storage.store import Store

FOLDER = "store/precomputed"
_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}


@dataclass(frozen=True)
class Foreign:
    values: Matrix
    cells: pd.Index
    columns: pd.Index
    """Gene names, if the values are a matrix."""

    def rows_of(self, cells: Array) -> Array:
        if self.cells.has_duplicates:
            raise InputError(f"its cell IDs are repeated: {listing(self.cells[self.cells.duplicated()].unique())}.")
        rows = self.cells.get_indexer(cells)
        if len(missing := cells[rows < 0]):
            raise InputError(
                f"it lacks {len(missing):,} of the data's {len(cells):,} cells: {listing(missing, 4)}. Its cell IDs "
                f"are {listing(self.cells, 4)}. All methods must be scored on the same cells."
            )
        return rows


def read_foreign(source: Any, slot: tuple[str, str] | None, kind: OutputKind) -> Foreign:
    """`source` is a path or an AnnData. `slot` is a part of an AnnData and a key in it, or None for a table."""
    values, cells, columns = _read_slot(source, *slot) if slot else _read_table(source)
    if isinstance(values, pd.DataFrame):
        if words := [name for name, dtype in values.dtypes.items() if not pd.api.types.is_numeric_dtype(dtype)]:
            raise InputError(f"the columns {listing(words)} are not numbers.")
        values = values.to_numpy(np.float32)
    is_sparse = kind == "graph" or (kind == "matrix" and sparse.issparse(values))
    matrix: Matrix = sparse.csr_array(values, dtype=np.float32) if is_sparse else dense(values, np.float32)
    if matrix.ndim != 2 or not matrix.shape[1]:
        raise InputError(f"its shape is {matrix.shape}, but it needs a row for each cell and a column or more.")
    if kind == "graph" and (not matrix.nnz or matrix.data.min() < 0):
        raise InputError("a graph needs edges, and weights that are not negative.")
    return Foreign(matrix, cells.astype(str), columns.astype(str))


def _read_table(path: Path) -> tuple[Any, pd.Index, pd.Index]:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix == ".parquet":
        table = pd.read_parquet(path)
    elif suffix in _SEPARATORS:
        # As text, so that the IDs `007` and `NA` stay what they are.
        table = pd.read_csv(path, sep=_SEPARATORS[suffix], converters={0: str})
    else:
        raise InputError("give a CSV, TSV or Parquet table with cell IDs, or an h5ad with `obsm`, `obsp` or `layer`.")
    if isinstance(table.index, pd.RangeIndex):  # else the IDs are a column without a name, as R writes it
        table = table.set_index(table.columns[0])
    return table, table.index, table.columns


def _read_slot(source: Any, part: str, key: str) -> tuple[Any, pd.Index, pd.Index]:
    if not isinstance(source, Path):
        choices = dict(getattr(source, part)) | ({"X": source.X} if part == "layers" else {})
        return _chosen(choices, part, key), source.obs_names, source.var_names
    import h5py
    import zarr
    from anndata.io import read_elem

    if not (source.is_dir() or h5py.is_hdf5(source)):
        raise InputError(f"only h5ad and zarr have `{part}`. Name such a file, or a table, with `file`.")
    with nullcontext(zarr.open_group(source, mode="r")) if source.is_dir() else h5py.File(source, "r") as root:
        choices = {name: root[part][name] for name in root.get(part, ())}
        choices |= {"X": root["X"]} if part == "layers" and "X" in root else {}
        return read_elem(_chosen(choices, part, key)), read_elem(root["obs"]).index, read_elem(root["var"]).index


def _chosen(choices: dict[str, Any], part: str, key: str) -> Any:
    if key not in choices:
        raise InputError(unknown(f"key of {part}", key, choices))
    return choices[key]


def keep(store: Store, values: Matrix, rows: Array) -> str:
    """Its key. Only the `rows` that will be scored have to be finite."""
    state, finite = xxhash.xxh3_128(), []
    for _, block in row_blocks(values):
        for array in (block.data, block.indices, block.indptr) if sparse.issparse(block) else (block,):
            state.update(array.tobytes())
        finite.append(np.isfinite(block.sum(axis=1)))
    if bad := np.count_nonzero(~np.concatenate(finite)[rows]):
        raise InputError(f"{bad:,} cells have NaN or infinite values.")
    key = digest(state.digest(), values.shape)
    receipt = store.read_json(f"{FOLDER}/{key}.json")
    if not (receipt and store.folder.holds(receipt["folder"], receipt["files"])):
        folder = f"{FOLDER}/{uuid.uuid4().hex}.zarr"
        write_matrix(store.folder.address(folder), values)
        store.write_json(f"{FOLDER}/{key}.json", {"folder": folder, "files": store.folder.sizes(folder)})
    return key


def read_kept(store: Store, key: str, rows: Array, columns: Array | None) -> Matrix:
    return read_matrix(store.folder.address(store.read_json(f"{FOLDER}/{key}.json")["folder"]), rows, columns)
