"""Data and shortcuts that tests and benchmarks share."""

import subprocess
import sys
import time

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from scgrid.core.types import Cells
from scgrid.grid.planner import make_plan
from scgrid.grid.request import build_config
from scgrid.methods.normalisation import normalise

SCGRID = [sys.executable, "-m", "scgrid"]
TYPES = ("B cell", "CD4+/CD25 T Reg", "unknown")


def planted(cells=240, genes=120, batches=2, batch_effect=0.5, seed=0):
    """Counts of three clear populations, with batches that alternate row by row."""
    random = np.random.default_rng(seed)
    types, batch = random.integers(len(TYPES), size=cells), np.arange(cells) % batches
    means = random.lognormal(-0.5, 1, genes) * random.lognormal(0, 1, (len(TYPES), genes))[types]
    means *= random.lognormal(0, batch_effect, (batches, genes))[batch]
    obs = pd.DataFrame(
        {"cell_type": np.array(TYPES)[types], "batch": [f"b{code}" for code in batch]},
        index=[f"cell{row}" for row in range(cells)],
    )
    var = pd.DataFrame(index=[f"G{column}" for column in range(genes)])
    return AnnData(sparse.csr_matrix(random.poisson(means).astype(np.float32)), obs=obs, var=var)


def as_cells(data, normalisation="counts", *, scale="counts", labels=True):
    """An AnnData as a method receives it."""
    matrix = sparse.csr_array(data.X, dtype=np.float32, copy=True)
    normalise(matrix, scale, normalisation)
    batches = data.obs["batch"].to_numpy(object) if "batch" in data.obs else None
    names = data.obs["cell_type"].to_numpy(object) if labels else None
    return Cells(matrix, data.var_names.to_numpy(object), batches, names)


def plan_of(store, source, **options):
    """The plan and its tasks. Nothing runs."""
    return make_plan(store, build_config(source, options))


def scgrid(*arguments, **options):
    """Run the command line."""
    return subprocess.run([*SCGRID, *map(str, arguments)], capture_output=True, text=True, timeout=600, **options)


def scores(results):
    """The metrics of a `results` table that do not depend on the machine, in a fixed order."""
    table = results[~results["metric"].str.contains("seconds|_mb")]
    return table.set_index([name for name in table if name != "value"])["value"].sort_index()


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
