"""What every engine calls on its workers: hand a job to a fork server."""

import json
import select
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress

from scgrid.grid.execution.job import Job, Outcome
from scgrid.grid.execution.processes import end_process, start_process

FORK_SERVER = "scgrid.grid.execution.fork_server"
POLL_SECONDS = 0.2
_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "NUMBA", "BLOSC", "NUMEXPR")


class WorkerLost(Exception):
    """The process or node that held a job went away; the job is not to blame."""


def thread_variables(cpus: int) -> dict[str, str]:
    """Thread pools keep the size that they were imported with."""
    return {f"{name}_NUM_THREADS": str(cpus) for name in _THREAD_VARIABLES}


class ForkServer:
    """It ends, with its child, when this process closes its pipe or dies."""

    def __init__(self, run: str, variables: dict[str, str]) -> None:
        self.run_name, self.variables = run, variables
        self._process = start_process(FORK_SERVER, variables)

    def run(self, job: Job, is_cancelled: Callable[[], bool]) -> Outcome:
        jobs, outcomes = self._process.stdin, self._process.stdout
        assert jobs and outcomes
        with suppress(BrokenPipeError, ValueError):
            jobs.write(json.dumps(job).encode() + b"\n")
            jobs.flush()
            waiting = select.poll()  # select() cannot watch the high descriptors of a busy worker
            waiting.register(outcomes, select.POLLIN)
            while not waiting.poll(1000 * POLL_SECONDS):
                if is_cancelled():
                    raise WorkerLost("the job was cancelled")
            answer: Outcome = json.loads(outcomes.readline())
            return answer
        raise WorkerLost(f"the fork server ended with status {self._process.wait()}")

    def close(self) -> None:
        end_process(self._process, 1)  # one that takes longer is importing, so it has no child
        assert self._process.stdout
        self._process.stdout.close()


_idle: list[ForkServer] = []
_idle_lock = threading.Lock()


def _take_idle(wanted: Callable[[ForkServer], bool], most: int | None = None) -> list[ForkServer]:
    with _idle_lock:
        taken = [server for server in reversed(_idle) if wanted(server)][:most]
        for server in taken:
            _idle.remove(server)
    return taken


def close_servers(run: str) -> None:
    for server in _take_idle(lambda server: server.run_name == run):
        server.close()


def _server_for(run: str, variables: dict[str, str]) -> ForkServer:
    for server in _take_idle(lambda server: (server.run_name, server.variables) == (run, variables), 1):
        return server
    for server in _take_idle(lambda server: server.run_name != run, 1):  # left by a driver that was killed
        server.close()
    return ForkServer(run, variables)


def run_on_worker(job: Job, devices: Mapping[str, str], is_cancelled: Callable[[], bool] = lambda: False) -> Outcome:
    """`devices` are the variables that name the job's GPUs. Fork servers are kept for jobs of the same kind."""
    server = _server_for(job["run"], thread_variables(job["cpus"]) | dict(devices))
    try:
        answer = server.run(job, is_cancelled)
    except BaseException:
        server.close()
        raise
    with _idle_lock:
        _idle.append(server)
    return answer
