"""From a user's file to a checked data set in the store."""

import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xxhash
from scipy import sparse

from scgrid.core.errors import InputError, listing, unknown
from scgrid.core.fingerprint import fingerprint
from scgrid.core.hashing import digest
from scgrid.core.types import Matrix, Scale
from scgrid.storage.annotations import as_text
from scgrid.storage.dataset import DATA, Dataset, StoredMatrix
from scgrid.storage.matrices import write_sparse
from scgrid.storage.scale import detect_scale
from scgrid.storage.source import DatasetConfig, Slot, Source
from scgrid.storage.store import Store

_PREFERENCE = ("counts", "linear", "log", "log2")


def ingest(store: Store, name: str, config: DatasetConfig) -> Dataset:
    """Read and check the data, unless this very file is in the store already."""
    receipt_name = config.path and f"store/sources/{_stamp(config.path, config)}.json"
    receipt = receipt_name and store.read_json(receipt_name)
    if not (receipt and StoredMatrix.find(store, receipt["matrix"])):
        receipt = _take_in(store, name, config)
        if receipt_name:
            store.write_json(receipt_name, receipt)
    matrix = StoredMatrix.open(store, receipt["matrix"])
    tables = (store.table(receipt[table]) for table in ("annotations", "gene_annotations"))
    return Dataset(name, config, matrix, *tables, tuple(receipt["notes"]))  # type: ignore[call-arg]


def _stamp(path: Path, config: DatasetConfig) -> str:
    if not path.exists():
        raise InputError(f"The data file {path} does not exist.")
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    states = [(str(f), (s := f.stat()).st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for f in files]
    return digest(states, config.layer, config.scale, fingerprint(__name__).key)


def _open(config: DatasetConfig) -> AbstractContextManager[Source]:
    from scgrid.storage.readers import anndata  # slow to import, and a resumed run does not need it

    if config.path is None and config.anndata is None:
        raise InputError("A data set needs a `path`.")
    return anndata.open_file(config.path) if config.path else nullcontext(anndata.from_memory(config.anndata))


def _take_in(store: Store, name: str, config: DatasetConfig) -> dict[str, Any]:
    try:
        with _open(config) as source:
            if len(repeated := source.cells.index[source.cells.index.duplicated()].unique()):
                raise InputError(f"cell IDs are repeated: {listing(repeated)}.")
            slot_name, scale = _choose_slot(source, config)
            slot = source.slots[slot_name]
            return {
                "matrix": _write(store, source.cells.index, slot, scale).key,
                "annotations": store.put_table(as_text(source.cells)),
                "gene_annotations": store.put_table(as_text(slot.genes.reset_index(names="gene name"))),
                "notes": [f"The values are those of {slot_name}, on the {scale} scale."],
            }
    except (InputError, OSError, KeyError, ValueError) as error:
        raise InputError(f"Cannot read {config.path or name}: {error}") from None


def _clean(block: Matrix) -> Matrix:
    block = sparse.csr_array(block, dtype=np.float32, copy=True)
    block.sum_duplicates()
    block.eliminate_zeros()
    if not np.isfinite(block.data).all():
        raise InputError("the matrix holds NaN or infinite values.")
    return block


def _choose_slot(source: Source, config: DatasetConfig) -> tuple[str, Scale]:
    if config.layer and config.layer not in source.slots:
        raise InputError(unknown("layer", config.layer, source.slots))
    names = [config.layer] if config.layer else list(source.slots)[: 1 if config.scale else None]
    if not names or source.cells.index.empty:
        raise InputError("it holds no cells.")
    scales = {name: config.scale or detect_scale(_clean(next(source.slots[name].blocks()))) for name in names}
    usable = [(name, scale) for name, scale in scales.items() if scale]
    if not usable:
        raise InputError(f"{listing(names)} has negative values. scgrid needs counts or normalised values.")
    return min(usable, key=lambda slot: _PREFERENCE.index(slot[1]))


def _write(store: Store, cells: pd.Index, slot: Slot, scale: Scale) -> StoredMatrix:
    folder = f"{DATA}/{uuid.uuid4().hex}.zarr"
    values, columns = xxhash.xxh3_128(), xxhash.xxh3_128()
    per_cell, per_gene = [], np.zeros(len(slot.genes), np.int64)

    def checked_blocks() -> Iterator[Matrix]:
        for block in map(_clean, slot.blocks()):
            values.update(block.data)
            columns.update(block.indices.astype(np.int32, copy=False))
            per_cell.append(np.diff(block.indptr).astype(np.int64))
            np.add(per_gene, np.bincount(block.indices, minlength=len(per_gene)), out=per_gene)
            yield block

    published = False
    try:
        write_sparse(store.folder.address(folder), checked_blocks(), len(slot.genes))
        cell_table = pd.DataFrame({"cell": cells.astype(str), "detected": np.concatenate(per_cell)})
        gene_table = pd.DataFrame({"gene": slot.genes.index.astype(str), "detected": per_gene})
        tables = store.put_table(cell_table), store.put_table(gene_table)
        key = digest(values.digest(), columns.digest(), tables, scale)
        if existing := StoredMatrix.find(store, key):
            return existing
        matrix = StoredMatrix(key, scale, folder, store.folder.sizes(folder), *tables)
        store.write_json(f"{DATA}/{key}.json", vars(matrix))
        published = True
        return matrix
    finally:
        if not published:
            store.folder.remove(folder)
