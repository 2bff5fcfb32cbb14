"""The MLflow UI on a result folder's database, on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, urlencode
from urllib.request import ProxyHandler, build_opener

from scgrid.core.errors import InputError
from scgrid.grid.tracking.client import QUIET, sqlite_uri

HOST = "127.0.0.1"


class Server:
    def __init__(self, process: subprocess.Popen[bytes], port: int, log: Path) -> None:
        self._process, self._log = process, log
        self.url = f"http://{HOST}:{port}"

    def wait_until_ready(self) -> None:
        direct = build_opener(ProxyHandler({}))
        while self._process.poll() is None:
            with suppress(OSError), direct.open(f"{self.url}/health", timeout=5):
                return
            time.sleep(0.2)
        raise InputError(f"MLflow did not start:\n{self._log.read_text()[-1000:]}")

    def wait(self) -> None:
        self._process.wait()

    def table_link(self, experiment: str, score: str) -> str:
        """The runs over all splits, best first. Without `workflowType` MLflow opens on an empty GenAI page."""
        query = {
            "workflowType": "machine_learning",
            "searchFilter": "params.split = 'all'",
            "orderByKey": f"metrics.`{score}`",
            "orderByAsc": "false",
        }
        return f"{self.url}/#/experiments/{experiment}/runs?{urlencode(query, quote_via=quote)}"

    def compare_link(self, experiment: str, runs: list[str]) -> str:
        query = {"runs": json.dumps(runs), "experiments": json.dumps([experiment])}
        return f"{self.url}/#/compare-runs?{urlencode(query, quote_via=quote)}"


@contextmanager
def serving(database: Path, artifacts: Path, port: int | None) -> Iterator[Server]:
    """With one worker and no job runners: MLflow's defaults take 16 processes and 2.5 GB."""
    port = _free_port(port)
    command = [sys.executable, "-P", "-m", "mlflow", "server", "--host", HOST, "--port", str(port), "--workers", "1"]
    command += ["--backend-store-uri", sqlite_uri(database), "--artifacts-destination", str(artifacts)]
    variables = os.environ | QUIET | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "log").open("wb") as log:
        process = subprocess.Popen(command, env=variables, cwd=scratch, stdout=log, stderr=log, start_new_session=True)
        try:
            yield Server(process, port, Path(log.name))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)
            process.wait()


def _free_port(wanted: int | None) -> int:
    for port in (5000, 0) if wanted is None else (wanted,):
        with suppress(OSError, OverflowError), socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    raise InputError(f"Port {wanted} cannot be used. Choose another --port.")
