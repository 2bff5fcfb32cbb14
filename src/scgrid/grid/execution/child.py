"""The life of a task's own process: run the function, and publish the record."""

import json
import random
import sys
import traceback
from contextlib import ExitStack
from importlib import import_module

import numpy as np

from scgrid.core.errors import Skip
from scgrid.grid.execution.context import TaskContext
from scgrid.grid.execution.job import Job, Outcome, outcome
from scgrid.grid.user_code import unpacked
from scgrid.methods.registry import as_method
from scgrid.storage.store import Store


def run_job(job: Job) -> Outcome:
    try:
        with ExitStack() as stack:
            _run(job, stack)
    except Skip as reason:
        return outcome("skipped", str(reason))
    except BaseException as error:
        traceback.print_exc()
        status = "out_of_memory" if isinstance(error, MemoryError) else "failed"
        return outcome(status, f"{type(error).__name__}: {error}"[:1000])
    return outcome("done")


def _run(job: Job, stack: ExitStack) -> None:
    store = Store(job["store"])
    if store.done(job["key"]):  # by a worker that was lost before it could say so
        return
    sys.path += [folder for folder in job["import_path"] if folder not in sys.path]
    arguments, seed = job["arguments"], 0
    if spec := arguments.get("method"):
        kind = as_method(stack.enter_context(unpacked(store, spec["code"])))
        method = kind.model_validate_json(json.dumps(spec["settings"]))
        arguments["method"], seed = method, method.seed
    if shipment := arguments.get("function"):
        arguments["function"] = stack.enter_context(unpacked(store, shipment))
    # For libraries that draw from the global generators.
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    inputs = [record for key in job["inputs"] if (record := store.done(key))]
    if len(inputs) < len(job["inputs"]):
        raise FileNotFoundError("the result of an earlier task has gone from the store")
    function = import_module(job["module"]).run
    context = TaskContext(store, job["key"], inputs)
    try:
        function(context, **arguments)
        store.save(context.record(job["versions"]))
    except BaseException:
        context.discard()
        raise
