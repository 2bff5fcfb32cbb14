"""AnnData in memory, in h5ad or in zarr."""

import warnings
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import anndata
import h5py
import pandas as pd
import zarr

from scgrid.core.errors import InputError
from scgrid.storage.readers import arrays
from scgrid.storage.readers.contents import Slot, Source, Values
from scgrid.storage.readers.files import File
from scgrid.storage.readers.zarr_chunks import check_annotations, check_matrix


def from_memory(data: Any, stack: ExitStack) -> Source:
    if not isinstance(data, anndata.AnnData):
        raise InputError(f"it is a {type(data).__name__}, not a path, a config or an AnnData.")
    matrices = {"X": (data.X, data.var)} | ({} if data.raw is None else {"raw": (data.raw.X, data.raw.var)})
    matrices |= {_layer_name(name): (layer, data.var) for name, layer in data.layers.items() if name}
    slots = {name: Slot(genes, _values(one, stack)) for name, (one, genes) in matrices.items() if one is not None}
    return Source(data.obs, slots)


def from_hdf5(root: h5py.File, reopen: Callable[[], Any], stack: ExitStack) -> Source:
    if isinstance(root["obs"], h5py.Group):
        return _from_group(root, stack, lambda _, values: values)
    with warnings.catch_warnings(action="ignore"):  # files from before 2020, which anndata reads only whole
        return from_memory(anndata.read_h5ad(reopen()), stack)


def from_zarr(folder: File, stack: ExitStack) -> Source:
    root = zarr.open_group(folder.location, mode="r")
    if "obs" not in root or "var" not in root:
        raise InputError("it is a zarr store without AnnData's `obs` and `var`.")
    files = folder.names_below()
    doubtful = {name: check_annotations(root[name], files) for name in ("obs", "var", "raw/var") if name in root}

    def checked(node: Any, values: Values) -> Values:
        def blocks() -> Any:
            check_matrix(node, files)
            return values.blocks()

        def peek() -> Any:
            check_matrix(node, files)
            return values.peek()

        return Values(values.shape, blocks, peek)

    source = _from_group(root, stack, checked)
    return Source(source.cells, source.slots, doubtful_columns=tuple(doubtful["obs"]))


def _from_group(root: Any, stack: ExitStack, checked: Callable[[Any, Values], Values]) -> Source:
    genes = _frame(root["var"])
    nodes = {"X": (root["X"], genes)} if "X" in root else {}
    if "raw/X" in root:
        nodes["raw"] = root["raw/X"], _frame(root["raw/var"])
    nodes |= {_layer_name(name): (root["layers"][name], genes) for name in sorted(root.get("layers", ()))}
    slots = {
        name: Slot(frame, checked(node, _values(node, stack)))
        for name, (node, frame) in nodes.items()
        if node.attrs.get("encoding-type") != "null"
    }
    return Source(_frame(root["obs"]), slots)


def _layer_name(name: str) -> str:
    return f"layers/{name}" if name in ("X", "raw") else name


def _frame(node: Any) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore"):  # about older encodings
        return anndata.io.read_elem(node)


def _values(matrix: Any, stack: ExitStack) -> Values:
    matrix = getattr(matrix, "group", matrix)  # a backed AnnData's
    if not isinstance(matrix, h5py.Group | zarr.Group):
        return arrays.in_memory(matrix)
    layout = matrix.attrs.get("encoding-type") or matrix.attrs["h5sparse_format"]
    height, width = map(int, matrix.attrs["shape" if "shape" in matrix.attrs else "h5sparse_shape"])
    parts = matrix["data"], matrix["indices"], matrix["indptr"]
    if "csr" in str(layout):
        return arrays.compressed(*parts, (height, width))
    return arrays.transposed(arrays.compressed(*parts, (width, height)), stack)
