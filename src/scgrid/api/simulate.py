"""Writing simulated counts to an h5ad file, of any size."""

import tempfile
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from anndata import AnnData

from scgrid.core.errors import InputError
from scgrid.numerics.simulation import Simulation

CHUNK = 1 << 18


def simulate(path: str | Path, *, overwrite: bool = False, **settings: Any) -> None:
    """Write counts with the columns `cell_type`, `cell_type_coarse` and `batch`.

    `settings` are the fields of `Simulation`. The file appears whole or not at all.
    """
    path, simulation = Path(path), Simulation.parse(settings, where="Simulation")
    if path.suffix.lower() != ".h5ad":
        raise InputError(f"Simulated data is written as .h5ad, so {path} must end in that.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Choose another name, or pass --overwrite.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        scratch = Path(folder) / path.name
        AnnData(obs=simulation.annotations(), var=pd.DataFrame(index=simulation.gene_names())).write_h5ad(scratch)
        with h5py.File(scratch, "a") as file:
            _write_counts(file.create_group("X"), simulation)
        scratch.replace(path)


def _write_counts(group: h5py.Group, simulation: Simulation) -> None:
    shape = (simulation.cells, simulation.genes)
    group.attrs.update({"encoding-type": "csr_matrix", "encoding-version": "0.1.0", "shape": shape})
    for name, dtype in (("data", np.float32), ("indices", np.int32)):
        group.create_dataset(name, (0,), dtype, maxshape=(None,), chunks=(CHUNK,))
    lengths = [np.zeros(1, np.int64)]
    for block in simulation.blocks():
        for name in ("data", "indices"):
            group[name].resize((len(group[name]) + block.nnz,))
            group[name][-block.nnz :] = getattr(block, name)
        lengths.append(np.diff(block.indptr))
    group["indptr"] = np.cumsum(np.concatenate(lengths))
