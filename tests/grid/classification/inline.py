"""Runs a plan's tasks in this process, which is many times quicker than an engine."""

import sys

from scgrid.api.results import Results
from scgrid.grid.execution.child import run_job
from scgrid.storage.record import Record
from tests.support import plan_of


def config(data, **experiment):
    columns = {"label": "cell_type"} | ({"batch": "batch"} if "batch" in data.obs else {})
    return {"datasets": {"data": {"anndata": data} | columns}, "experiments": {"main": experiment}}


def run_inline(store, source, *, leave=lambda task: False):
    """The results. Tasks that `leave` picks stay pending, with all that need them."""
    plan, tasks = plan_of(store, source)
    plan.save(store)
    for task in tasks.values():
        if task.skip or leave(task) or not all(map(store.done, task.inputs)):
            continue
        job = {"key": task.key, "module": task.module, "arguments": dict(task.arguments), "inputs": task.inputs}
        ended = run_job(job | {"versions": {}, "store": str(store.folder), "import_path": sys.path})
        assert ended["status"] in ("done", "skipped"), ended
        if ended["status"] == "skipped":
            store.save(Record(task.key, "skipped", ended["reason"]))
    return Results(store, plan)


def tasks_of(store, source, module):
    return [task for task in plan_of(store, source)[1].values() if task.module.endswith(f".{module}")]
