"""Runs tasks on any engine: checks its nodes, places each task where it fits, and retries what was not its fault."""

import math
import sys
import time
import uuid
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any, cast

from scgrid.core.errors import InputError
from scgrid.core.redaction import redact
from scgrid.grid.engines.engine import Cancel, Engine, Resources
from scgrid.grid.execution import node_check
from scgrid.grid.execution.job import Job, Outcome, outcome
from scgrid.grid.options import RunOptions
from scgrid.grid.plan import Task
from scgrid.grid.scheduling.forecasts import Forecasts
from scgrid.grid.scheduling.nodes import Nodes, NodeState
from scgrid.grid.scheduling.queue import TaskQueue
from scgrid.storage.record import Record, Status
from scgrid.storage.store import Store

ATTEMPTS = 5
CHECK_ATTEMPTS = 3
CHECK_TIMEOUT_SECONDS = 120
REFRESH_SECONDS = 1.0
PROCESS_MB = 200
"""What an idle task process and its fork server hold."""
MOST_REQUESTS = 200
"""Waiting tasks that are shown to an autoscaler at a time."""


@dataclass(eq=False)
class _Attempt:
    task: Task | None
    """None for a check of the node."""
    place: NodeState
    needs: Resources
    number: int
    """How many tasks had started on the node with this one; 0 if others were running then."""
    cancel: Cancel = lambda: None


class Scheduler:
    def __init__(
        self,
        store: Store,
        options: RunOptions,
        pending: dict[str, Task],
        *,
        engine: Engine,
        forecasts: Forecasts,
        warn: Callable[[str], None],
    ) -> None:
        self._store, self._options, self._engine, self._forecasts, self._warn = store, options, engine, forecasts, warn
        self._queue = TaskQueue(pending, forecasts)
        self._nodes = Nodes(engine, options.cpus)
        self._running: set[_Attempt] = set()
        self._replies: SimpleQueue[tuple[_Attempt, Outcome | BaseException]] = SimpleQueue()
        self._losses: Counter[str] = Counter()
        self._run_name = uuid.uuid4().hex
        self._expectations: dict[str, Any] = {}
        self._has_started = False
        self._sizes_vetted = 0
        self._refresh_at = 0.0
        self._idle_since = time.monotonic()
        self._has_said_waiting = False

    def run(self) -> Generator[Record, None, None]:
        """Yield how each task ended, as it does. A done task's full record is in the store."""
        try:
            while self._queue.pending:
                if time.monotonic() >= self._refresh_at:
                    yield from self._refresh()
                self._place_tasks()
                if self._queue.pending:
                    try:
                        attempt, reply = self._replies.get(timeout=max(0, self._refresh_at - time.monotonic()))
                    except Empty:
                        continue
                    yield from self._receive(attempt, reply)
        finally:
            for attempt in self._running:
                with suppress(Exception):  # the engine itself may be what has gone
                    attempt.cancel()
        if self._expectations:
            self._store.folder.remove(node_check.CHECKS)

    def _refresh(self) -> Iterator[Record]:
        self._store.folder.check_lock()
        for place in self._nodes.refresh():
            for attempt in [attempt for attempt in self._running if attempt.place is place]:
                attempt.cancel()
                yield from self._receive(attempt, ConnectionError(f"the node {place.node.name} has gone"))
        if len(self._nodes.sizes) > self._sizes_vetted:
            self._sizes_vetted = len(self._nodes.sizes)
            yield from self._refuse_what_never_fits()
        for place in self._nodes.alive.values():
            if not place.is_checked and place.check_at <= time.monotonic():
                self._check(place)
        self._place_tasks()
        if not self._engine.is_local and (waiting := self._queue.sample(MOST_REQUESTS)):
            self._engine.ask_for([self._needs(task) for task in waiting])
        yield from self._limit_waiting()
        self._refresh_at = time.monotonic() + REFRESH_SECONDS

    def _refuse_what_never_fits(self) -> Iterator[Record]:
        cpus, largest = self._options.cpus, max(size.cpus for size in self._nodes.sizes)
        if 0 < largest < cpus:
            raise InputError(f"Each task asks for {cpus} CPUs, and the largest node has {largest}. Lower --cpus.")
        room = {wanted: self._nodes.most_memory(wanted and self._nodes.has_gpus) for wanted in (False, True)}
        for task in list(self._queue.pending.values()):
            most = room[task.uses_gpu]
            if not most or task.cost.memory_mb <= most or (self._options.memory_mb or math.inf) <= most:
                continue
            needed = min(task.cost.memory_mb, self._forecasts.cost(task).memory_mb)
            if needed > most and task.key in self._queue.pending and not any(a.task is task for a in self._running):
                reason = (
                    f"it needs an estimated {needed:,.0f} MB, and the largest node has {most:,} MB "
                    f"(--memory-mb {most} tries it all the same)"
                )
                yield from self._finish(Record(task.key, "skipped", reason))

    def _limit_waiting(self) -> Iterator[Record]:
        if any(attempt.task for attempt in self._running) or not (fronts := self._queue.fronts()):
            self._idle_since, self._has_said_waiting = time.monotonic(), False
            return
        needs, waited = self._needs(fronts[0]), time.monotonic() - self._idle_since
        wanted = f"node with {needs.cpus} CPUs, {needs.gpus} GPUs and {needs.memory_mb:,} MB"
        if waited > self._options.patience:
            if not self._nodes.with_room():
                problems = {place.problem for place in self._nodes.alive.values() if place.problem}
                raise OSError("; ".join([f"No usable {wanted} came within {self._options.patience:g} s", *problems]))
            while fronts := self._queue.fronts():
                reason = f"no node that it fits came within {self._options.patience:g} s"
                yield from self._finish(Record(fronts[0].key, "failed", reason))
        elif not (self._running or self._has_said_waiting):
            self._has_said_waiting = True
            self._warn(f"Waiting up to {self._options.patience:g} s for a {wanted}.")

    def _needs(self, task: Task) -> Resources:
        """A forecast never asks for more than the limit, nor for more than the largest node has."""
        gpus = int(task.uses_gpu and self._nodes.has_gpus)
        memory = min(self._forecasts.cost(task).memory_mb, self._options.memory_mb or math.inf) + PROCESS_MB
        if task.key in self._queue.alone:
            memory = max(memory, self._nodes.most_memory_now(gpus) or 0)
        return Resources(self._options.cpus, gpus, int(min(memory, self._nodes.most_memory(gpus) or math.inf)))

    def _place_tasks(self) -> None:
        if not self._has_started:
            self._has_started = bool(self._nodes.alive) and all(p.is_checked for p in self._nodes.alive.values())
        while self._has_started and (places := self._nodes.with_room()):
            for task in self._queue.fronts():
                needs = self._needs(task)
                if fitting := [place for place in places if place.free.covers(needs)]:
                    place = max(fitting, key=lambda place: (not place.node.size.gpus, place.free.memory_mb))
                    self._queue.take(task)
                    self._submit(self._job(task), task, place, needs)
                    break
            else:
                return

    def _check(self, place: NodeState) -> None:
        if not self._expectations:
            packages = {name for task in self._queue.pending.values() for name in task.versions}
            self._expectations = node_check.expectations(self._store, packages)
        place.check_at = math.inf
        job = self._blank_job() | {"module": node_check.__name__, "arguments": self._expectations}
        self._submit(job, None, place, Resources(0, 0, 0))

    def _submit(self, job: Job, task: Task | None, place: NodeState, needs: Resources) -> None:
        place.started += 1
        attempt = _Attempt(task, place, needs, place.started if place.free == place.node.size else 0)
        place.free -= needs
        self._running.add(attempt)
        attempt.cancel = self._engine.submit(job, place.node, needs, lambda reply: self._replies.put((attempt, reply)))

    def _receive(self, attempt: _Attempt, reply: Outcome | BaseException) -> Iterator[Record]:
        if attempt not in self._running:  # given up with its node
            return
        self._running.remove(attempt)
        attempt.place.free += attempt.needs
        if isinstance(reply, BaseException):
            self._refresh_at = 0  # before the next task is sent to a node that may be dead
        if attempt.task is None:
            self._checked(attempt.place, reply)
            return
        self._idle_since = time.monotonic()
        if self._deserves_retry(attempt, attempt.task.key, reply):
            self._queue.add(attempt.task)
            return
        if isinstance(reply, BaseException):
            reply = outcome("failed", f"its worker was lost {ATTEMPTS} times", str(reply))
        status = cast(Status, reply["status"])
        yield from self._finish(Record(attempt.task.key, status, redact(reply["reason"]), redact(reply["log"])))

    def _checked(self, place: NodeState, reply: Outcome | BaseException) -> None:
        if isinstance(reply, BaseException):
            last_line = str(reply).strip().rpartition("\n")[2]
            is_verdict, problem = False, f"it cannot run scgrid ({last_line or type(reply).__name__})"
        elif reply["status"] == "done":
            place.is_checked, place.failed_checks, place.problem = True, 0, ""
            return
        else:
            is_verdict, problem = reply["status"] == "failed", reply["reason"]
        problem, earlier = f"The node {place.node.name} is not usable: {problem}", place.problem
        place.reject(problem)
        if self._has_started:
            if not earlier:
                self._warn(f"{problem}. It gets no tasks until it passes a check.")
        elif is_verdict or place.failed_checks >= CHECK_ATTEMPTS:
            raise InputError(f"{problem}.")

    def _deserves_retry(self, attempt: _Attempt, key: str, reply: Outcome | BaseException) -> bool:
        cause = "lost" if isinstance(reply, BaseException) else reply.get("cause", reply["status"])
        if cause == "out_of_memory":
            was_alone = attempt.number == attempt.place.started
            is_largest = attempt.place.node.size.memory_mb >= (self._nodes.most_memory_now(attempt.needs.gpus) or 0)
            if key in self._queue.alone or (was_alone and is_largest):
                return False
            self._queue.alone.add(key)
            return True
        if cause == "storage" and attempt.place.is_checked:
            attempt.place.reject("")  # it takes no more tasks until a check finds the store again
        if cause in ("lost", "killed", "storage"):
            self._losses[key] += 1
            return self._losses[key] < ATTEMPTS
        return False

    def _finish(self, record: Record) -> Iterator[Record]:
        task = self._queue.pending[record.key]
        if record.status == "done":
            self._forecasts.learn(task)
        else:
            with suppress(OSError):  # with a full disk the failure is still printed, and the task stays pending
                self._store.save(record)
        yield record
        reason = record.reason if record.status == "skipped" else f"it needs {task.title}, which failed"
        for key in self._queue.end(record.key, is_done=record.status == "done"):
            yield from self._finish(Record(key, "skipped", reason))

    def _blank_job(self) -> Job:
        return {
            "key": uuid.uuid4().hex,
            "module": "",
            "arguments": {},
            "inputs": [],
            "preload": [],
            "versions": {},
            "store": str(self._store.folder),
            "import_path": sys.path,
            "timeout": CHECK_TIMEOUT_SECONDS,
            "memory_mb": None,
            "cpus": self._options.cpus,
            "run": self._run_name,
        }

    def _job(self, task: Task) -> Job:
        return self._blank_job() | {
            "key": task.key,
            "module": task.module,
            "arguments": task.arguments,
            "inputs": list(task.inputs),
            "preload": list(task.preload),
            "versions": task.versions,
            "timeout": self._options.timeout,
            "memory_mb": self._options.memory_mb,
        }
