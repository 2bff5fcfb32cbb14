"""One task at a time on this machine."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from scgrid.core.errors import InputError
from scgrid.grid.engines.engine import Reply
from scgrid.grid.execution.job import Job, Outcome
from scgrid.grid.execution.worker import ForkServer, WorkerLost
from scgrid.grid.options import RunOptions


class SerialEngine:
    def __init__(self, cpus: int) -> None:
        self._cpus = cpus
        self._server = ForkServer(cpus)
        self._thread = ThreadPoolExecutor(1)
        self._closed = False

    def slots(self) -> int:
        return 1

    def submit(self, job: Job, reply: Reply) -> None:
        future = self._thread.submit(self._run, job)
        future.add_done_callback(lambda done: None if done.cancelled() else reply(done.exception() or done.result()))

    def _run(self, job: Job) -> Outcome:
        try:
            return self._server.run(job)
        except WorkerLost:
            if not self._closed:
                self._server = ForkServer(self._cpus)
            raise

    def close(self) -> None:
        self._closed = True
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._server.close()


@contextmanager
def start(options: RunOptions) -> Iterator[SerialEngine]:
    if options.address:
        raise InputError("The serial engine takes no --address.")
    engine = SerialEngine(options.cpus)
    try:
        yield engine
    finally:
        engine.close()
