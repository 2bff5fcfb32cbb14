"""What every engine calls on its workers: hand a job to a fork server."""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress

from scgrid.grid.execution.job import Job, Outcome

_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "NUMBA", "BLOSC", "NUMEXPR")


class WorkerLost(Exception):
    """The process or node that held a job went away; the job is not to blame."""


class ForkServer:
    """It ends, with its child, when this process closes its pipe or dies."""

    def __init__(self, cpus: int) -> None:
        # Thread pools keep the size that they were imported with.
        threads = {f"{name}_NUM_THREADS": str(cpus) for name in _THREAD_VARIABLES}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "scgrid.grid.execution.fork_server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | threads,
            start_new_session=True,
        )

    def run(self, job: Job) -> Outcome:
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError, ValueError):
            self._process.stdin.write(json.dumps(job).encode() + b"\n")
            self._process.stdin.flush()
            answer: Outcome = json.loads(self._process.stdout.readline())
            return answer
        raise WorkerLost(f"the fork server ended with status {self._process.wait()}")

    def close(self) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.close()
        try:
            self._process.wait(1)
        except subprocess.TimeoutExpired:  # busy importing, so it has no child
            self._process.kill()
            self._process.wait()


_local = threading.local()


def run_on_worker(job: Job) -> Outcome:
    """Each worker thread keeps one fork server for as long as the run and its thread count stay the same."""
    wanted = job["run"], job["cpus"]
    if getattr(_local, "serves", None) != wanted:
        if hasattr(_local, "server"):
            _local.server.close()
        _local.server, _local.serves = ForkServer(job["cpus"]), wanted
    try:
        answer: Outcome = _local.server.run(job)
    except WorkerLost:
        _local.serves = None
        raise
    return answer
