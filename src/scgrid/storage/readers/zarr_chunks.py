"""Finding a zarr store's lost chunks. zarr reads them as zeros, and by default does not write chunks of zeros."""

import math
from itertools import product
from typing import Any

import numpy as np
import zarr

from scgrid.core.errors import InputError, listing

_CHANCE_ZEROS = 10
"""A chunk in which fewer non-zero values are expected may well have had none."""


def check_matrix(node: Any, files: set[str]) -> None:
    if isinstance(node, zarr.Array):
        if absent := _absent_chunks(node, files):
            density = np.count_nonzero(first := node[: node.chunks[0]]) / max(1, first.size) or 1
            _refuse([key for key, size in absent.items() if size * density >= _CHANCE_ZEROS])
    elif node["data"].shape[0]:
        for name, harmless in (("data", 0), ("indices", 1), ("indptr", 1)):
            _refuse([key for key, size in _absent_chunks(node[name], files).items() if size > harmless])


def check_annotations(frame: Any, files: set[str]) -> list[str]:
    """Refuses what is surely lost, and gives the columns whose absent chunks may have been zeros."""
    doubtful = []
    for name, column in frame.members() if isinstance(frame, zarr.Group) else ():
        parts = dict(column.arrays()) if isinstance(column, zarr.Group) else {"values": column}
        for part, array in parts.items():
            absent = list(_absent_chunks(array, files))
            if not absent or part == "mask":
                continue
            if array.dtype.kind not in "biuf":
                _refuse(
                    absent if part == "categories" or name == frame.attrs.get("_index") or array.nchunks > 1 else []
                )
            elif part == "codes" and "categories" in parts:
                _refuse(absent if len(np.unique(array[:])) < parts["categories"].shape[0] else [])
                doubtful += [name] * (parts["categories"].shape[0] > 1)
            elif array.dtype.kind != "b" or len(absent) < array.nchunks:
                doubtful.append(name)
    return doubtful


def _absent_chunks(array: Any, files: set[str]) -> dict[str, int]:
    """Their files' names, with the number of values that each covers."""
    steps = array.shards or array.chunks
    sizes = [[min(step, n - start) for start in range(0, n, step)] for n, step in zip(array.shape, steps, strict=True)]
    absent = {}
    for place in product(*(range(len(axis)) for axis in sizes)):
        if (key := f"{array.path}/{array.metadata.encode_chunk_key(place)}") not in files:
            absent[key] = math.prod(axis[at] for axis, at in zip(sizes, place, strict=True))
    return absent


def _refuse(lost: list[str]) -> None:
    if lost:
        raise InputError(
            f"chunks are missing: {listing(lost, 3)}. Copy the store again. If they held only zeros, save it as h5ad."
        )
