"""Integration grids without child processes, and coordinates with a known structure."""

import json
import sys

import numpy as np

from scgrid.api.results import Results
from scgrid.grid.execution.child import run_job
from scgrid.storage.record import Record
from tests.support import plan_of

QUICK = {"controls": False, "scib": False, "clusterings": [], "markers": False, "umap": False}


def config_of(data, label="cell_type", **experiment):
    """`data` is an AnnData or a path."""
    source = {"anndata" if hasattr(data, "obs") else "path": data, "batch": "batch", "label": label}
    return {"datasets": {"data": source}, "experiments": {"it": {"design": "integration"} | experiment}}


def integrate(store, data, label="cell_type", **experiment):
    return results_of(store, config_of(data, label, **experiment))


def results_of(store, config):
    """Its tasks run one after another in this process."""
    plan, tasks = plan_of(store, config)
    for task in tasks.values():
        if task.skip:
            continue
        if all(map(store.done, task.inputs)):
            job = {name: getattr(task, name) for name in ("key", "module", "arguments", "inputs", "versions")}
            ended = run_job(json.loads(json.dumps(job | {"store": str(store.folder), "import_path": sys.path})))
            assert ended["status"] in ("done", "skipped"), (task.title, ended)
        if not store.done(task.key):
            store.save(Record(task.key, "skipped"))
    return Results(store, plan)


def metrics_of(results, split="all"):
    """Methods x metrics."""
    rows = results.results[results.results["split"] == split]
    return rows.pivot(index="method", columns="metric", values="value")


def case_of(results):
    """The metrics of the case as a whole, and all that is said of it."""
    return metrics_of(results).T.get(""), " ".join(results.notes(0))


def blobs(cells=600, types=3, batches=(0.6, 0.3, 0.1), *, apart=4.0, shift=0.0, dimensions=8, seed=0):
    """Coordinates, types and batches. `shift` is the size of the batch effect."""
    random = np.random.default_rng(seed)
    kinds, batch = random.integers(types, size=cells), random.choice(len(batches), cells, p=batches)
    centres, offsets = (random.standard_normal((count, dimensions)) for count in (types, len(batches)))
    noise = random.standard_normal((cells, dimensions))
    return (apart * centres[kinds] + shift * offsets[batch] + noise).astype(np.float32), kinds, batch
