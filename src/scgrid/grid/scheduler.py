"""Runs tasks on any engine in the order of their dependencies, and retries those that a worker lost."""

import heapq
import sys
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import cast

from scgrid.grid.engines.engine import Engine
from scgrid.grid.execution.job import Job, Outcome, outcome
from scgrid.grid.options import RunOptions
from scgrid.grid.plan import Task
from scgrid.storage.record import Record, Status
from scgrid.storage.store import Store

ATTEMPTS = 4


class Scheduler:
    def __init__(self, store: Store, options: RunOptions, pending: dict[str, Task]) -> None:
        self._store, self._options, self._pending = store, options, dict(pending)
        self._run_name = uuid.uuid4().hex
        self._dependents: dict[str, list[str]] = defaultdict(list)
        self._missing_inputs: Counter[str] = Counter()
        self._ready: list[tuple[bool, float, str]] = []
        self._attempts: Counter[str] = Counter()
        self._replies: SimpleQueue[tuple[str, Outcome | BaseException]] = SimpleQueue()
        for task in pending.values():
            for needed in pending.keys() & task.inputs:
                self._dependents[needed].append(task.key)
                self._missing_inputs[task.key] += 1
            if not self._missing_inputs[task.key]:
                self._make_ready(task)

    def run(self, engine: Engine) -> Iterator[Record]:
        """Yield how each task ended, as it does. A done task's full record is in the store."""
        running = 0
        while self._pending:
            # One job in reserve for each slot keeps workers busy without flooding the engine.
            while self._ready and running < 2 * engine.slots():
                key = heapq.heappop(self._ready)[-1]
                engine.submit(self._job(self._pending[key]), partial(self._receive, key))
                running += 1
            key, reply = self._replies.get()
            running -= 1
            if isinstance(reply, BaseException):
                self._attempts[key] += 1
                if self._attempts[key] < ATTEMPTS:
                    self._make_ready(self._pending[key])
                    continue
                reply = outcome("failed", f"its worker was lost {ATTEMPTS} times", str(reply))
            yield from self._finish(Record(key, cast(Status, reply["status"]), reply["reason"], reply["log"]))

    def _receive(self, key: str, reply: Outcome | BaseException) -> None:
        self._replies.put((key, reply))

    def _make_ready(self, task: Task) -> None:
        """Scoring goes first, so that results appear as tasks finish; then the longest."""
        heapq.heappush(self._ready, (not task.inputs, -task.cost.seconds, task.key))

    def _finish(self, record: Record) -> Iterator[Record]:
        task = self._pending.pop(record.key)
        if record.status != "done":
            with suppress(OSError):  # with a full disk the failure is still printed, and the task stays pending
                self._store.save(record)
        yield record
        for key in self._dependents.pop(record.key, ()):
            if key not in self._pending:
                continue
            if record.status != "done":
                reason = record.reason if record.status == "skipped" else f"it needs {task.title}, which failed"
                yield from self._finish(Record(key, "skipped", reason))
                continue
            self._missing_inputs[key] -= 1
            if not self._missing_inputs[key]:
                self._make_ready(self._pending[key])

    def _job(self, task: Task) -> Job:
        return {
            "key": task.key,
            "module": task.module,
            "arguments": task.arguments,
            "inputs": list(task.inputs),
            "preload": list(task.preload),
            "versions": task.versions,
            "store": str(self._store.folder),
            "import_path": sys.path,
            "timeout": self._options.timeout,
            "cpus": self._options.cpus,
            "run": self._run_name,
        }
