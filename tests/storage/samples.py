"""Small data sets in every format, and a short way to read them."""

import gzip

import h5py
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.io import mmwrite

from scgrid.storage.ingest import ingest
from scgrid.storage.source import DatasetConfig
from tests.support import planted


def small(cells=40, genes=30, **options):
    return planted(cells, genes, **options)


def read(store, source, task=None, **settings):
    key = "anndata" if hasattr(source, "obs") else "path"
    return ingest(store, "data", DatasetConfig.parse({key: source, **settings}, where="Data"), task)


def values(store, dataset):
    return dataset.matrix.read(store).toarray()


def cells(store, dataset):
    return store.table(dataset.matrix.cells_table)["cell"].tolist()


def genes(store, dataset):
    return store.table(dataset.matrix.genes_table)["gene"].tolist()


def labels(dataset):
    return [None if pd.isna(label) else label for label in dataset.column(dataset.config.label)]


def notes(dataset):
    return " ".join(dataset.notes)


def logged(counts, base=np.e, total=1e4):
    counts = sparse.csr_array(counts).toarray()
    return (np.log1p(counts / counts.sum(axis=1, keepdims=True) * total) / np.log(base)).astype(np.float32)


def _with_matrix(data, matrix):
    copy = data.copy()
    copy.X = matrix
    return copy


def _mtx(data, folder, *, version=3, prefix="", flip=True, kinds="Gene Expression"):
    folder.mkdir(exist_ok=True)
    suffix = ".gz" * (version == 3)
    with (gzip.open if suffix else open)(folder / f"{prefix}matrix.mtx{suffix}", "wb") as file:
        mmwrite(file, data.X.T if flip else data.X, symmetry="general")
    features = pd.DataFrame({"id": "ID" + data.var_names, "name": data.var_names, "kind": kinds})
    name, table = ("features", features) if version == 3 else ("genes", features[["id", "name"]])
    table.to_csv(folder / f"{prefix}{name}.tsv{suffix}", sep="\t", header=False, index=False)
    data.obs[[]].to_csv(folder / f"{prefix}barcodes.tsv{suffix}", header=False)
    return folder / f"{prefix}matrix.mtx{suffix}" if prefix else folder


def tenx_group(group, data, version=3):
    for name in ("data", "indices", "indptr"):
        group[name] = getattr(data.X, name)
    group["shape"], group["barcodes"] = data.shape[::-1], data.obs_names.to_numpy("S")
    names = data.var_names.to_numpy("S")
    group["features/name" if version == 3 else "gene_names"] = names
    group["features/id" if version == 3 else "genes"] = np.char.add(b"ID", names)


def _tenx(data, path, version):
    with h5py.File(path, "w") as file:
        tenx_group(file.create_group("matrix" if version == 3 else "hg19"), data, version)


def _loom(data, path):
    with h5py.File(path, "w") as file:
        file["matrix"] = data.X.toarray().T
        file["row_attrs/Gene"], file["col_attrs/CellID"] = (n.to_numpy("S") for n in (data.var_names, data.obs_names))


WRITERS = {
    "csr.h5ad": lambda data, path: data.write_h5ad(path),
    "csc.h5ad": lambda data, path: _with_matrix(data, data.X.tocsc()).write_h5ad(path),
    "uint8.h5ad": lambda data, path: _with_matrix(data, data.X.toarray().astype(np.uint8)).write_h5ad(path),
    "csr.zarr": lambda data, path: data.write_zarr(path),
    "dense.zarr": lambda data, path: _with_matrix(data, data.X.toarray()).write_zarr(path, chunks=(10, 10)),
    "v3": _mtx,
    "v2": lambda data, path: _mtx(data, path, version=2),
    "geo": lambda data, path: _mtx(data, path, prefix="GSM1_"),
    "cells_in_rows": lambda data, path: _mtx(data, path, flip=False),
    "v3.h5": lambda data, path: _tenx(data, path, 3),
    "v2.h5": lambda data, path: _tenx(data, path, 2),
    "data.loom": _loom,
    "cells.csv": lambda data, path: data.to_df().to_csv(path),
    "genes.tsv.gz": lambda data, path: data.to_df().T.astype(int).to_csv(path, sep="\t"),
    "short_header.txt": lambda data, path: data.to_df().T.to_csv(path, sep=" ", index_label=False, quoting=2),
    "german.csv": lambda data, path: data.to_df().to_csv(path, sep=";", decimal=",", encoding="utf-8-sig"),
}


def written(data, folder, name, **options):
    return WRITERS[name](data, folder / name, **options) or folder / name
