"""How many tasks a second one driver can place and take back, and MLflow record. Argument: tasks.

The engines are real and so is the plan, but a task returns at once, so that only the driver's work is timed.
"""

import resource
import sys
import tempfile
import time
from itertools import islice
from unittest.mock import patch

import psutil

from benchmarks._measure import print_rows
from scgrid.grid.engines.engine import start_engine
from scgrid.grid.options import RunOptions
from scgrid.grid.scheduling.forecasts import Forecasts
from scgrid.grid.scheduling.scheduler import Scheduler
from scgrid.grid.tracking.mirror import Mirror
from scgrid.storage.record import Record
from scgrid.storage.store import Store
from tests.support import plan_of, planted

MIRRORED_TASKS = 1000


def grid(store, tasks):
    methods = [{"nmc": {"seed": list(range(max(1, tasks // 11)))}}]
    experiment = {"design": {"cross_validation": {"folds": 5}}, "methods": methods, "controls": False}
    datasets = {"cells": {"anndata": planted(), "label": "cell_type"}}
    return plan_of(store, {"datasets": datasets, "experiments": {"e": experiment}})


def instant(*_):
    return {"status": "done", "reason": "", "log": ""}


def row(work, tasks, wall, cpu, growth):
    return {"work": work, "tasks": tasks, "a second": tasks / wall, "a CPU second": tasks / cpu, "MB grown": growth}


def dispatch(name, function, size):
    options, driver = RunOptions(engine=name), psutil.Process()
    with tempfile.TemporaryDirectory() as folder, Store.claim(folder) as store:
        _, tasks = grid(store, size)
        with patch(f"scgrid.grid.engines.{name}.{function}", instant), start_engine(options) as engine:
            # With no record to learn from, forecasts would look for one after every task.
            forecasts = Forecasts(store, ())
            forecasts.learn = lambda task: None
            records = Scheduler(store, options, tasks, engine=engine, forecasts=forecasts, warn=print).run()
            list(islice(records, len(tasks) // 10))
            memory, wall, cpu = driver.memory_info().rss, time.perf_counter(), time.process_time()
            count = sum(1 for _ in records)
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            return row(f"dispatch, {name}", count, wall, cpu, (driver.memory_info().rss - memory) / 2**20)


def mirror_cost(size):
    with tempfile.TemporaryDirectory() as folder, Store.claim(folder) as store:
        plan, tasks = grid(store, size)
        plan.save(store)
        for key in tasks:
            store.save(Record(key, "done", metrics={f"metric{number}": 0.5 for number in range(20)}))
        wall, cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        with Mirror(store, None, tasks, print) as mirror:
            for key in tasks:
                mirror.task_ended(key)
        return len(tasks), time.perf_counter() - wall, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu


def rows(size):
    yield dispatch("serial", "run_on_worker", size)
    yield dispatch("ray", "run_on_ray", size)
    yield dispatch("dask", "_run", size // 10)
    start_up, whole = mirror_cost(11), mirror_cost(min(size, MIRRORED_TASKS))
    count, wall, cpu = (total - fixed for total, fixed in zip(whole, start_up, strict=True))
    yield row("MLflow, SQLite", count, wall, cpu, "")


if __name__ == "__main__":
    print_rows(rows(int(sys.argv[1]) if sys.argv[1:] else 100_000))
