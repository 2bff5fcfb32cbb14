"""AnnData in memory, in h5ad or in zarr."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import pandas as pd
import zarr
from anndata.io import read_elem, sparse_dataset
from scipy import sparse

from scgrid.core.types import Matrix
from scgrid.numerics.blocks import row_slices
from scgrid.storage.source import Slot, Source


def _slot(matrix: Any, genes: pd.DataFrame) -> Slot:
    def blocks() -> Iterator[Matrix]:
        rows = sparse_dataset(matrix) if isinstance(matrix, h5py.Group | zarr.Group) else matrix
        if getattr(rows, "format", "csr") != "csr":
            rows = (rows if sparse.issparse(rows) else rows.to_memory()).tocsr()
        for part in row_slices(rows.shape[0], rows.shape[1], 1 << 25):
            yield rows[part]

    return Slot(genes, blocks)


def from_memory(data: Any) -> Source:
    matrices = {"X": data.X} | {name: layer for name, layer in data.layers.items() if name}
    slots = {name: _slot(matrix, data.var) for name, matrix in matrices.items() if matrix is not None}
    if data.raw is not None:
        slots["raw"] = _slot(data.raw.X, data.raw.var)
    return Source(data.obs, slots)


def _from_group(root: Any) -> Source:
    genes = read_elem(root["var"])
    slots = {"X": _slot(root["X"], genes)} if "X" in root else {}
    slots |= {name: _slot(root["layers"][name], genes) for name in root.get("layers", ())}
    if "raw/X" in root:
        slots["raw"] = _slot(root["raw/X"], read_elem(root["raw/var"]))
    return Source(read_elem(root["obs"]), slots)


@contextmanager
def open_file(path: Path) -> Iterator[Source]:
    if path.is_dir():
        yield _from_group(zarr.open_group(path, mode="r"))
    else:
        with h5py.File(path, "r") as file:
            yield _from_group(file)
