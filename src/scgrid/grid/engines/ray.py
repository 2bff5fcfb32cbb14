"""Ray: embedded on this machine, or a running cluster."""

import logging
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from scgrid.core.errors import InputError
from scgrid.grid.engines.engine import Reply
from scgrid.grid.execution.job import Job
from scgrid.grid.execution.worker import run_on_worker
from scgrid.grid.options import RunOptions

_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # under `uv run` Ray would upload the current folder
}
# Ray caches its token for the life of the process, so a second run in a notebook must use the same one.
_TOKEN = secrets.token_hex(32)
OBJECT_STORE_BYTES = 100 << 20  # only names and outcomes pass through it
LONGEST_TEMP_DIR = 28  # Ray's socket paths must fit 103 bytes


class RayEngine:
    def __init__(self, cpus: int) -> None:
        import ray

        self._cpus = cpus
        self._cluster_cpus = ray.cluster_resources().get("CPU", 0)
        # Retries are the scheduler's: Ray's own would repeat a task without end after a memory kill.
        self._remote = ray.remote(num_cpus=cpus, max_retries=0)(run_on_worker)

    def slots(self) -> int:
        return max(1, int(self._cluster_cpus // self._cpus))

    def submit(self, job: Job, reply: Reply) -> None:
        self._remote.remote(job).future().add_done_callback(lambda done: reply(done.exception() or done.result()))


@contextmanager
def start(options: RunOptions) -> Iterator[RayEngine]:
    address = options.address or os.environ.get("RAY_ADDRESS")
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, _QUIET))
        import ray

        if not ray.is_initialized():
            if address:
                stack.callback(ray.shutdown)
                _join(address)
            else:
                _start_embedded(stack)
        yield RayEngine(options.cpus)


def _join(address: str) -> None:
    import ray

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
    parent = tempfile.gettempdir() if len(tempfile.gettempdir()) <= LONGEST_TEMP_DIR else "/tmp"
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="", dir=parent, ignore_cleanup_errors=True))
    stack.callback(ray.shutdown)
    ray.init(
        "local",
        include_dashboard=False,
        object_store_memory=OBJECT_STORE_BYTES,
        logging_level=logging.ERROR,
        log_to_driver=False,
        _temp_dir=folder,
        _node_ip_address="127.0.0.1",
    )
