"""Runs a plan: skips what is done, schedules the rest, and keeps the MLflow mirror up to date."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from typing import Protocol

from scgrid.grid.engines.engine import start_engine
from scgrid.grid.options import RunOptions
from scgrid.grid.plan import Plan, Task
from scgrid.grid.scheduling.forecasts import Forecasts
from scgrid.grid.scheduling.scheduler import Scheduler
from scgrid.grid.tracking.local import refuse_network_database
from scgrid.grid.tracking.mirror import Mirror
from scgrid.storage.record import Record
from scgrid.storage.store import Store


class Progress(Protocol):
    def start(self, plan: Plan, pending: dict[str, Task]) -> None: ...

    def finished(self, task: Task, record: Record) -> None: ...

    def warn(self, message: str) -> None: ...

    def stop(self) -> None: ...


def pending_tasks(store: Store, tasks: dict[str, Task]) -> dict[str, Task]:
    done = store.done_among(set(tasks))
    return {key: task for key, task in tasks.items() if key not in done and not task.skip}


def forecasts_for(store: Store, tasks: dict[str, Task], pending: dict[str, Task]) -> Forecasts:
    return Forecasts(store, (task for key, task in tasks.items() if key not in pending and not task.skip))


@contextmanager
def driven(
    store: Store,
    plan: Plan,
    tasks: dict[str, Task],
    options: RunOptions,
    progress: Progress,
    *,
    meanwhile: Callable[[], None],
) -> Iterator[None]:
    """Run the plan. The body runs once every task has ended, while the engine stops and the mirror catches up.

    `meanwhile` runs in a thread beside the tasks, if there are any, and ends before the body begins.
    """
    refuse_network_database(options.tracking_uri)
    pending = pending_tasks(store, tasks)
    store.forget_failures()
    plan.save(store)
    with Mirror(store, options.tracking_uri, pending, progress.warn) as mirror, ExitStack() as engine_stack:
        progress.start(plan, pending)
        try:
            if pending:
                engine = engine_stack.enter_context(start_engine(options))
                forecasts = forecasts_for(store, tasks, pending)
                scheduler = Scheduler(store, options, pending, engine=engine, forecasts=forecasts, warn=progress.warn)
                with ThreadPoolExecutor(1) as spare, closing(scheduler.run()) as records:
                    spare.submit(meanwhile)
                    for record in records:
                        mirror.task_ended(record.key)
                        progress.finished(pending[record.key], record)
        finally:
            progress.stop()
        mirror.finish()
        stopping = threading.Thread(target=engine_stack.pop_all().close)
        stopping.start()
        engine_stack.callback(stopping.join)
        if pending:
            store.sweep(set(pending))
            store.prefetch(tasks)
        yield
