"""`scgrid run` as a job of Ray's Jobs API."""

import asyncio
import logging
import os
import shlex
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from scgrid.core.errors import InputError
from scgrid.core.redaction import redact_urls
from scgrid.grid.engines.ray import QUIET
from scgrid.grid.submission.bundle import files_to_send, stage
from scgrid.grid.submission.job_folder import ADVICE
from scgrid.storage.folder import is_remote

FILES = "files"
"""Ray imports from the top of a job's folder, where a user's `random.py` would break its workers."""


class RayJob:
    def __init__(self, address: str, arguments: list[str], out: str) -> None:
        """Submit it. Nothing of this machine's environment is sent."""
        _check(address, arguments, out)
        files = files_to_send(arguments)
        self.id, self._address = f"scgrid-{uuid.uuid4().hex[:12]}", address
        # Ray would prefer these variables to the address that it is given.
        variables = QUIET | {"RAY_API_SERVER_ADDRESS": address, "RAY_ADDRESS": address}
        with patch.dict(os.environ, variables), tempfile.TemporaryDirectory() as folder, self._explained("submit to"):
            from ray.job_submission import JobSubmissionClient

            for name in ("ray", "ray.dashboard.modules.dashboard_sdk", "ray.dashboard.modules.job.sdk"):
                logging.getLogger(name).setLevel(logging.ERROR)
            start = shlex.quote(str(FILES / stage(files, Path(folder, FILES))))
            command = shlex.join(["python", "-P", "-u", "-m", "scgrid", "run", *arguments, "--out", out])
            self._client = JobSubmissionClient(address)
            self._client.submit_job(
                entrypoint=f"mkdir -p {start} && cd {start} && exec {command}",
                submission_id=self.id,
                runtime_env={"working_dir": folder},
            )

    def follow(self, show: Callable[[str], None]) -> int:
        """Show its log until it ends, and return its exit status."""

        async def tail() -> None:
            async for text in self._client.tail_job_logs(self.id):
                show(text)

        with self._explained(f"follow the job {self.id}, which goes on, at"):
            asyncio.run(tail())
            while not (info := self._client.get_job_info(self.id)).status.is_terminal():
                time.sleep(1)
        if info.status == "SUCCEEDED":
            return 0
        if (info.driver_exit_code or 0) > 0:
            return int(info.driver_exit_code)
        show(f"The job ended as {info.status}: {info.message.splitlines()[0] if info.message else ''}\n")
        return 1

    def stop(self) -> None:
        with self._explained(f"stop the job {self.id} at"):
            self._client.stop_job(self.id)

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Ray passes on those of requests and aiohttp, and has several of its own
            raise InputError(f"Cannot {action} {self._address}: {error}") from None


def _check(address: str, arguments: list[str], out: str) -> None:
    if not address.startswith(("http://", "https://")):
        raise InputError(f"--address must be the cluster's Jobs API, such as http://HEAD:8265, not {address}.")
    if arguments[0].startswith("-"):
        raise InputError("Name the config or the data first, and the flags of `scgrid run` after it.")
    if not (is_remote(out) or out.startswith(("/", "~"))):
        raise InputError(f"{out} would be inside Ray's temporary job folder, which is deleted after the job. {ADVICE}")
    if any(redact_urls(word) != word for word in (*arguments, out)):
        raise InputError(
            "An argument holds a credential, which Ray would show in its list of jobs. "
            "Set it in the environment of the cluster's nodes."
        )
