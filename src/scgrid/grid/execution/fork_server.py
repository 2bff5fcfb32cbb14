"""A process that only imports and forks: one child for each job, one at a time.

Forking a process that has computed is unsafe (OpenMP hangs), and would carry its memory peak along.
Jobs arrive on standard input and outcomes leave on standard output, as lines of JSON.
"""

import ctypes
import faulthandler
import json
import os
import select
import signal
import sys
import tempfile
import time
import warnings
from contextlib import suppress
from importlib import import_module
from typing import IO, NoReturn

import psutil

from scgrid.core.importing import kept_for_good
from scgrid.core.redaction import redact
from scgrid.grid.execution import node_check
from scgrid.grid.execution.child import run_job
from scgrid.grid.execution.job import Job, Outcome, outcome
from scgrid.grid.execution.memory import descendants, kernel_kills, resident_mb, tree_mb
from scgrid.numerics.jit import compile_kernels
from scgrid.storage.folder import is_remote

LOG_BYTES = 4000
PR_SET_PDEATHSIG = 1


def main() -> NoReturn:
    # Keep the two channels to ourselves: whatever a library prints or reads must not touch them.
    jobs, outcomes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    with kept_for_good():
        compile_kernels()  # while the driver is still planning
    with suppress(BrokenPipeError):
        for line in jobs:
            job: Job = json.loads(line)
            _preload(job)
            print(json.dumps(_supervise(job, jobs, outcomes)), file=outcomes, flush=True)
    os._exit(0)


@kept_for_good()
def _preload(job: Job) -> None:
    if is_remote(job["store"]):
        with suppress(Exception):
            import_module("scgrid.storage.bucket").prepare_for_tasks()
    for module in job["preload"]:
        # The child meets the same error, and reports it.
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            import_module(module)
    compile_kernels()


def _supervise(job: Job, jobs: IO[bytes], outcomes: IO[str]) -> Outcome:
    with tempfile.TemporaryFile() as log:
        reader, writer = os.pipe()
        kills_before = kernel_kills()
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # idle threads of libraries
            child = os.fork()
        if child == 0:
            for descriptor in (jobs.fileno(), outcomes.fileno(), reader):
                os.close(descriptor)
            _be_child(job, log, writer)
        os.close(writer)
        with suppress(OSError):
            os.setpgid(child, child)
        with os.fdopen(reader, "rb") as answers:
            result = _wait(child, job, answers, jobs)
        _kill(child, search=result is None or result["status"] != "done")
        exit_code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        result = result or _crash(exit_code, kills_before)
        if result["status"] != "done":
            # Cut to length after redacting: half a secret would not be recognised.
            log.seek(max(0, log.seek(0, os.SEEK_END) - 2 * LOG_BYTES))
            result["log"] = redact(log.read().decode(errors="replace"))[-LOG_BYTES:]
            result["reason"] = redact(result["reason"])
        return result


def _kill(child: int, *, search: bool) -> None:
    """With whatever it started. Those that left its process group take a search of all processes to find."""
    for process in descendants(child) if search else ():
        with suppress(psutil.Error):
            process.kill()
    with suppress(OSError):
        os.killpg(child, signal.SIGKILL)


def _be_child(job: Job, log: IO[bytes], answer: int) -> NoReturn:
    try:
        os.setpgid(0, 0)
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
        faulthandler.enable(all_threads=False)
        os.environ["SCGRID_TASK"] = job["key"]
        result = node_check.check_node(job) if job["module"] == node_check.__name__ else run_job(job)
        if result["status"] == "failed" and node_check.is_storage_to_blame(job["store"]):
            result["cause"] = "storage"
        with suppress(OSError):  # a full disk
            sys.stdout.flush()
            sys.stderr.flush()
        os.write(answer, json.dumps(result).encode() + b"\n")
    finally:
        os._exit(1)


def _wait(child: int, job: Job, answers: IO[bytes], jobs: IO[bytes]) -> Outcome | None:
    """The child's answer or the limit that it broke; None if it died without one."""
    started, limit = time.monotonic(), job["memory_mb"]
    idle_mb = resident_mb(psutil.Process()) if limit else 0
    while True:
        ready = select.select([answers, jobs], [], [], 0.1)[0]
        if answers in ready:
            line = answers.readline()
            return json.loads(line) if line.endswith(b"\n") else None
        if jobs in ready:
            return outcome("failed", "the worker went away")
        if job["timeout"] and time.monotonic() - started > job["timeout"]:
            return outcome("timed_out", f"timed out after {job['timeout']:g} s")
        if limit and tree_mb(child) - idle_mb > limit:
            return outcome("out_of_memory", f"went over the limit of {limit:,} MB") | {"cause": "limit"}
        # A process that the child forked holds the pipe open after the child's death.
        ended = os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT) if hasattr(os, "waitid") else None
        if ended and not select.select([answers], [], [], 0)[0]:
            return None


def _crash(exit_code: int, kills_before: int | None) -> Outcome:
    if exit_code == -signal.SIGKILL:
        result = outcome("out_of_memory", "killed by SIGKILL, most likely for lack of memory")
        if kills_before is not None and kills_before == kernel_kills():
            result["cause"] = "killed"
        return result
    if exit_code < 0:
        return outcome("failed", f"crashed with {signal.Signals(-exit_code).name} ({signal.strsignal(-exit_code)})")
    return outcome("failed", f"the process exited with status {exit_code}")
