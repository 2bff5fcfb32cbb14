"""Dask: embedded on this machine, or a running scheduler. Each Dask worker is one node."""

import json
import logging
import os
import shutil
import subprocess
import tempfile
import threading
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import dask
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster, get_worker

from scgrid.core.errors import InputError
from scgrid.grid.engines.engine import Cancel, Engine, Node, Reply, Resources
from scgrid.grid.execution.job import Job, Outcome
from scgrid.grid.execution.memory import MB, usable_mb
from scgrid.grid.execution.worker import close_servers, run_on_worker
from scgrid.grid.options import RunOptions

CLOSING_SECONDS = 5
_gpus_in_use: set[str] = set()
_gpus_lock = threading.Lock()


class DaskEngine(Engine):
    def __init__(self, client: Any, *, is_local: bool) -> None:
        self.is_local = is_local
        self._client, self._run_name = client, ""
        self._machine_mb: dict[str, float] = {}
        self._futures: set[Any] = set()  # Dask cancels a task whose future is dropped
        self._request: Any = None

    def nodes(self) -> list[Node]:
        if self._client.status != "running":
            raise OSError("The connection to the Dask scheduler was lost")
        workers = self._client.sync(self._client.scheduler.identity, n_workers=-1)["workers"]
        unlimited = [address for address, worker in workers.items() if not worker["memory_limit"]]
        if new := [address for address in unlimited if address not in self._machine_mb]:
            answers = self._client.run(usable_mb, workers=new, on_error="return")
            # One that cannot answer fails its check, which says why.
            self._machine_mb |= {address: mb if isinstance(mb, float) else 0 for address, mb in answers.items()}
        sharing = Counter(workers[address]["host"] for address in unlimited)
        nodes = []
        for address, worker in workers.items():
            memory = (worker["memory_limit"] or 0) / MB or self._machine_mb[address] / sharing[worker["host"]]
            size = Resources(worker["nthreads"], int(worker["resources"].get("GPU", 0)), int(memory))
            nodes.append(Node(address, address, size))
        return nodes

    def submit(self, job: Job, node: Node, needs: Resources, reply: Reply) -> Cancel:
        self._run_name, name = job["run"], f"scgrid-{uuid.uuid4().hex}"
        future = self._client.submit(
            _run,
            json.dumps(job),  # Dask would search a dictionary for tasks of its own
            needs.gpus,
            node.size.gpus,
            key=name,
            workers=[node.id],
            resources={"GPU": needs.gpus} if needs.gpus else None,
        )
        self._futures.add(future)
        future.add_done_callback(partial(self._deliver, reply))
        return future.cancel

    def _deliver(self, reply: Reply, future: Any) -> None:
        try:
            reply(future.result())
        except BaseException as error:  # a cancellation is no Exception
            reply(error)
        self._futures.discard(future)

    def ask_for(self, needs: list[Resources]) -> None:
        """An adaptive cluster without workers starts one for a task that may run anywhere."""
        if not self._futures and (self._request is None or self._request.done()):
            self._request = self._client.submit(int, pure=False)

    def close(self) -> None:
        with suppress(OSError, RuntimeError):
            self._client.run(close_servers, self._run_name, on_error="ignore", callback_timeout=CLOSING_SECONDS)


def _run(job: str, gpus: int, worker_gpus: int) -> Outcome:
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def is_cancelled() -> bool:
        """Dask never interrupts a running function. It marks the task, also when the driver has died."""
        return bool(task.state == "cancelled" or worker.status.name.startswith("clos"))

    with _own_gpus(gpus, worker_gpus) as devices:
        return run_on_worker(json.loads(job), {"CUDA_VISIBLE_DEVICES": devices}, is_cancelled)


@contextmanager
def _own_gpus(wanted: int, worker_gpus: int) -> Iterator[str]:
    """Dask counts GPUs, but leaves it to the task to choose one."""
    with _gpus_lock:
        named = _named_gpus() or [str(number) for number in range(worker_gpus)]
        mine = [device for device in named if device not in _gpus_in_use][:wanted]
        _gpus_in_use.update(mine)
    try:
        yield ",".join(mine)
    finally:
        _gpus_in_use.difference_update(mine)


def _named_gpus() -> list[str]:
    return [device for device in os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",") if device not in ("", "-1")]


def _local_gpus() -> int:
    if "CUDA_VISIBLE_DEVICES" in os.environ or not shutil.which("nvidia-smi"):
        return len(_named_gpus())
    listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout
    return sum(line.startswith("GPU ") for line in listed.splitlines())


@contextmanager
def start(options: RunOptions) -> Iterator[DaskEngine]:
    with ExitStack() as stack:
        client = _join(options.address) if options.address else Client(_embedded(stack), set_as_default=False)
        stack.callback(client.close)
        engine = DaskEngine(client, is_local=not options.address)
        stack.callback(engine.close)
        yield engine


def _join(address: str) -> Any:
    try:
        return Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"Cannot join the Dask scheduler at {address}: {error}") from None


def _embedded(stack: ExitStack) -> Any:
    """On loopback only, behind a throwaway TLS key. The worker's threads only wait, so it lives in this process."""
    stack.enter_context(dask.config.set({"distributed.worker.profile.enabled": False}))
    cluster = LocalCluster(
        n_workers=1,
        threads_per_worker=CPU_COUNT,
        processes=False,
        protocol="tls://",
        security=True,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        memory_limit=0,
        resources={"GPU": _local_gpus()},
        local_directory=stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)),
        silence_logs=logging.CRITICAL,
    )
    return stack.enter_context(cluster)
