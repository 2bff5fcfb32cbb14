"""Ray: embedded on this machine, or a running cluster."""

import logging
import os
import secrets
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any
from unittest.mock import patch

import psutil

from scgrid.core.errors import InputError
from scgrid.grid.engines.engine import Cancel, Engine, Node, Reply, Resources
from scgrid.grid.engines.ray_worker import run_on_ray
from scgrid.grid.execution.job import Job, outcome
from scgrid.grid.execution.memory import MB, descendants, usable_mb
from scgrid.grid.options import RunOptions

QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # under `uv run` Ray would upload the current folder
}
# Ray caches its token for the life of the process, so a second run in a notebook must use the same one.
_TOKEN = secrets.token_hex(32)
OBJECT_STORE_BYTES = 100 << 20  # only names and outcomes pass through it
LONGEST_TEMP_DIR = 28  # Ray's socket paths must fit 103 bytes
MEMORY_STEP_MB = 256  # Ray keeps a queue for each distinct request
UNKNOWN_BYTES = 1 << 50


class RayEngine(Engine):
    def __init__(self, *, is_local: bool) -> None:
        import ray

        self.is_local = is_local
        # Retries are the scheduler's: Ray's own would repeat a task without end after a memory kill.
        self._remote = ray.remote(max_retries=0, max_calls=0)(run_on_ray)
        self._placeholder = ray.remote(max_retries=0, max_calls=0)(lambda: None)
        self._requests: list[Any] = []

    def nodes(self) -> list[Node]:
        import ray

        alive = (node for node in ray.nodes() if node["Alive"])
        return [Node(node["NodeID"], node["NodeManagerAddress"], _size(node["Resources"])) for node in alive]

    def possible_nodes(self) -> list[Resources]:
        from ray._private.state import state

        config = state.get_cluster_config()
        return [_size(group.resources) for group in config.node_group_configs if group.max_count] if config else []

    def submit(self, job: Job, node: Node, needs: Resources, reply: Reply) -> Cancel:
        import ray
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        there = NodeAffinitySchedulingStrategy(node.id, soft=False)
        result = self._remote.options(**_request(needs), scheduling_strategy=there).remote(job, needs.gpus)
        result.future().add_done_callback(partial(_deliver, reply))
        return partial(ray.cancel, result, force=True)

    def ask_for(self, needs: list[Resources]) -> None:
        """With empty tasks: unlike `request_resources`, they do not keep nodes running after a killed driver."""
        import ray

        if self._requests:
            self._requests = ray.wait(self._requests, num_returns=len(self._requests), timeout=0)[1]
        if self.possible_nodes():
            self._requests += [self._placeholder.options(**_request(n)).remote() for n in needs[len(self._requests) :]]

    def close(self) -> None:
        import ray

        for request in self._requests:
            ray.cancel(request)


def _size(resources: Any) -> Resources:
    """A type of node that has never run may not state its memory."""
    cpus, gpus, memory = resources.get("CPU", 0), resources.get("GPU", 0), resources.get("memory", UNKNOWN_BYTES)
    return Resources(int(cpus), int(gpus), int(memory // MB))


def _request(needs: Resources) -> dict[str, int | None]:
    memory = needs.memory_mb // MEMORY_STEP_MB * MEMORY_STEP_MB * MB
    return {"num_cpus": needs.cpus, "num_gpus": needs.gpus, "memory": memory or None}


def _deliver(reply: Reply, future: Any) -> None:
    from ray.exceptions import OutOfMemoryError

    error = future.exception()
    if isinstance(error, OutOfMemoryError):
        reply(outcome("out_of_memory", "Ray ended it because its node was running out of memory"))
    else:
        reply(error or future.result())


@contextmanager
def start(options: RunOptions) -> Iterator[RayEngine]:
    address = options.address or os.environ.get("RAY_ADDRESS")
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, QUIET))
        import ray

        is_local = not (address or ray.is_initialized())
        if not ray.is_initialized():
            with _sigterm_handler_kept():
                _join(address, stack) if address else _start_embedded(stack)
        engine = RayEngine(is_local=is_local)
        stack.callback(engine.close)
        yield engine


@contextmanager
def _sigterm_handler_kept() -> Iterator[None]:
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)


def _join(address: str, stack: ExitStack) -> None:
    import ray

    if address.startswith("http"):
        raise InputError(f"{address} is Ray's Jobs API: use `scgrid submit` with it, or give HOST:6379 on a node.")
    stack.callback(ray.shutdown)
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:
        raise InputError(f"Cannot join the Ray cluster at {address}: {error}") from None


def _start_embedded(stack: ExitStack) -> None:
    """On loopback only, with a private token, and without contacting any other host."""
    import ray

    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on Linux too, this keeps the node on 127.0.0.1
    os.environ.setdefault("RAY_AUTH_TOKEN", _TOKEN)
    stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
    # The API server asks three clouds' metadata addresses before it reads the opt-out. Tasks do not need it.
    stack.enter_context(patch("ray._private.node.Node.start_api_server"))
    # Nor do they need the autoscaler, the relay of workers' output, or more than the agent's minimal form.
    for name in ("node.Node.start_monitor", "node.Node.start_log_monitor", "utils.get_dashboard_dependency_error"):
        stack.enter_context(patch(f"ray._private.{name}", create=True))
    parent = tempfile.gettempdir() if len(tempfile.gettempdir()) <= LONGEST_TEMP_DIR else "/tmp"
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="", dir=parent, ignore_cleanup_errors=True))
    stack.callback(_stop_embedded, folder)
    ray.init(
        "local",
        include_dashboard=False,
        object_store_memory=OBJECT_STORE_BYTES,
        logging_level=logging.ERROR,
        log_to_driver=False,
        _memory=int(usable_mb()) * MB,
        _temp_dir=folder,
        _node_ip_address="127.0.0.1",
    )


def _stop_embedded(folder: str) -> None:
    """Ray's own shutdown leaves its agents for a minute, and everything if it was interrupted while starting."""
    import ray

    started: list[psutil.Process] = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if any(folder in word for word in child.cmdline()):
                started += [child, *descendants(child.pid)]
    try:
        ray.shutdown()
    finally:
        for process in started:
            with suppress(psutil.Error):
                process.kill()
