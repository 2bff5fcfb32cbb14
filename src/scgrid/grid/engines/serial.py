"""One task at a time on this machine."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from scgrid.core.errors import InputError
from scgrid.grid.engines.engine import Cancel, Engine, Node, Reply, Resources
from scgrid.grid.execution.job import Job
from scgrid.grid.execution.memory import usable_mb
from scgrid.grid.execution.worker import close_servers, run_on_worker
from scgrid.grid.options import RunOptions


class SerialEngine(Engine):
    is_local = True

    def __init__(self, cpus: int) -> None:
        self._node = Node("local", "this machine", Resources(cpus, 0, int(usable_mb())))
        self._thread = ThreadPoolExecutor(1)
        self._run_name = ""

    def nodes(self) -> list[Node]:
        return [self._node]

    def submit(self, job: Job, node: Node, needs: Resources, reply: Reply) -> Cancel:
        self._run_name, cancelled = job["run"], threading.Event()
        # With no other task beside it, it may see every GPU.
        future = self._thread.submit(run_on_worker, job, {}, cancelled.is_set)
        future.add_done_callback(lambda done: reply(done.exception() or done.result()))
        return cancelled.set

    def close(self) -> None:
        self._thread.shutdown()
        close_servers(self._run_name)


@contextmanager
def start(options: RunOptions) -> Iterator[SerialEngine]:
    if options.address:
        raise InputError("The serial engine takes no --address.")
    engine = SerialEngine(options.cpus)
    try:
        yield engine
    finally:
        engine.close()
