"""Runs a plan: skips what is done, schedules the rest, and keeps the MLflow mirror up to date."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from scgrid.grid.engines.engine import start_engine
from scgrid.grid.options import RunOptions
from scgrid.grid.plan import Plan, Task
from scgrid.grid.scheduler import Scheduler
from scgrid.grid.summary import Outcomes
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


@contextmanager
def driven(store: Store, plan: Plan, tasks: dict[str, Task], options: RunOptions, progress: Progress) -> Iterator[None]:
    """Run the plan. The body runs once every task has ended, while the mirror catches up."""
    pending = pending_tasks(store, tasks)
    store.forget_failures()
    plan.save(store)
    with Mirror(Outcomes(store, plan), options.tracking_uri, set(pending), progress.warn) as mirror:
        progress.start(plan, pending)
        try:
            if pending:
                with start_engine(options) as engine:
                    for record in Scheduler(store, options, pending).run(engine):
                        mirror.task_ended(record.key)
                        progress.finished(pending[record.key], record)
                store.sweep(set(pending))
        finally:
            progress.stop()
        yield
