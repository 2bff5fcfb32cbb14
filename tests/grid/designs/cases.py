"""Shortcuts from AnnData objects to the cases of one experiment."""

from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from scgrid.grid.cases import experiment_cases
from scgrid.grid.config import parse_config
from scgrid.grid.method_input import Loaded
from scgrid.storage.ingest import ingest
from scgrid.storage.selection import cell_names


def labelled(sizes, genes=12, prefix="c", seed=0, **columns):
    """Counts without zeros, with this many cells of each label. A column's values are repeated to fill it."""
    labels = np.repeat(list(sizes), list(sizes.values()))
    obs = pd.DataFrame({"cell_type": labels}, index=[f"{prefix}{row}" for row in range(len(labels))])
    obs = obs.assign(**{name: np.resize(np.array(values, object), len(labels)) for name, values in columns.items()})
    counts = np.random.default_rng(seed).integers(1, 50, (len(labels), genes)).astype(np.float32)
    return AnnData(counts, obs=obs, var=pd.DataFrame(index=[f"G{column}" for column in range(genes)]))


def described(data):
    roles = {"label": "cell_type", "batch": "batch", "group": "donor"}
    return {"anndata": data} | {role: column for role, column in roles.items() if column in data.obs}


def cases_of(store, data, *, seed=0, **experiment):
    """`data` is an AnnData, or several by name."""
    named = data if isinstance(data, dict) else {"data": data}
    integrates = "integration" in str(experiment.get("design")) or "artificial" in str(experiment.get("design"))
    values = {
        "datasets": {name: one if isinstance(one, dict) else described(one) for name, one in named.items()},
        "experiments": {"e": {"methods": "uncorrected" if integrates else "nmc"} | experiment},
    }
    config = parse_config(values, Path())
    datasets = [ingest(store, name, one, config.experiments["e"].design.task) for name, one in config.datasets.items()]
    return list(experiment_cases(store, config.experiments["e"], datasets, seed))


def ids(store, selection):
    return list(cell_names(store, selection.cells))


def values_of(store, selection):
    """What a method is given, unlogged, by cell ID and gene name."""
    cells = Loaded.read(store, selection.save(store)).normalised("linear")
    return pd.DataFrame(cells.matrix.toarray(), index=ids(store, selection), columns=cells.genes)


def notes_of(case):
    return " ".join(case.notes)
