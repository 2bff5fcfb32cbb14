"""Time and peak memory of taking in a large h5ad and a large CSV, beside pandas.read_csv.

python -m benchmarks.readers [--cells 1000000] [--side 20000] [--without-pandas]

The h5ad has 1,000 values a cell. At full size the files and their copies take 20 GB under TMPDIR, and pandas 7 GB
of memory. Each reading runs in a process of its own, and its imports are not timed.
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks._measure import peak_of, print_rows
from scgrid.storage.ingest import ingest
from scgrid.storage.source import DatasetConfig
from scgrid.storage.store import Store

GENES, PER_CELL, DISTINCT_ROWS = 20_000, 1_000, 500


def write_h5ad(path, cells, layout):
    """One block of rows, repeated. A CSC file is the same arrays with the axes' roles swapped."""
    random = np.random.default_rng(0)
    major, minor, filled = (cells, GENES, PER_CELL) if layout == "csr" else (GENES, cells, cells * PER_CELL // GENES)
    rows = DISTINCT_ROWS if layout == "csr" else 50
    indices = np.concatenate([np.sort(random.choice(minor, filled, replace=False)) for _ in range(rows)])
    data = random.geometric(0.6, len(indices))
    obs = pd.DataFrame({"cell_type": pd.Categorical(np.arange(cells) % 9)}, index=[f"cell{n}" for n in range(cells)])
    var = pd.DataFrame(index=[f"G{n}" for n in range(GENES)])
    anndata.AnnData(sparse.csr_matrix((cells, GENES), dtype=np.float32), obs, var).write_h5ad(path)
    with h5py.File(path, "a") as file:
        group, total = file["X"], major * filled
        group.attrs["encoding-type"] = f"{layout}_matrix"
        del group["data"], group["indices"], group["indptr"]
        group["indptr"] = np.arange(major + 1) * filled
        for name, block in (("data", data.astype(np.float32)), ("indices", indices.astype(np.int32))):
            array = group.create_dataset(name, (total,), block.dtype)
            for start in range(0, total, len(block)):
                array[start : start + len(block)] = block[: total - start]


def write_csv(path, side):
    """Counts of which a tenth are not zero."""
    random = np.random.default_rng(0)
    block = random.geometric(0.4, (50, side)) * (random.random((50, side)) < 0.1)
    lines = [",".join(map(str, row)) for row in block.tolist()]
    with path.open("w") as file:
        file.write("," + ",".join(f"C{n}" for n in range(side)) + "\n")
        file.writelines(f"R{n},{lines[n % len(lines)]}\n" for n in range(side))


def take_in(path, rows=None):
    with Store.claim(path.with_name(f"{path.name}-{rows}")) as store:
        ingest(store, "data", DatasetConfig(path=path, rows=rows))


def with_pandas(path, rows=None):
    pd.read_csv(path, index_col=0)


def _measure(reader, path, rows):
    if path.suffix == ".csv":  # loads the compiled parser
        with tempfile.TemporaryDirectory() as scratch:
            write_csv(warm_up := Path(scratch, "small.csv"), 30)
            reader(warm_up, rows)
    wall, cpu = time.perf_counter(), time.process_time()
    reader(path, rows)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return {"CPU s": cpu, "wall s": wall, "peak MB": peak_of("self")}


def measured(title, reader, path, rows=None):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return {"input": title} | pool.submit(_measure, reader, path, rows).result()


def measurements(cells, side, compare):
    for layout in ("csr", "csc") if cells else ():
        with tempfile.TemporaryDirectory() as scratch:
            write_h5ad(path := Path(scratch, "data.h5ad"), cells, layout)
            yield measured(f"h5ad, {layout.upper()}, {cells:,} cells", take_in, path)
            if layout == "csr":
                yield measured("the same again", take_in, path)
    if side:
        with tempfile.TemporaryDirectory() as scratch:
            write_csv(path := Path(scratch, "data.csv"), side)
            for rows in ("cells", "genes"):
                yield measured(f"CSV, {side:,} x {side:,}, {rows} in rows", take_in, path, rows)
            if compare:
                yield measured("the same with pandas.read_csv", with_pandas, path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=1_000_000)
    parser.add_argument("--side", type=int, default=20_000)
    parser.add_argument("--without-pandas", action="store_true")
    options = parser.parse_args()
    print_rows(measurements(options.cells, options.side, not options.without_pandas))


if __name__ == "__main__":
    main()
