"""A network namespace with loopback only, in which clusters and servers run with a private home and test keys."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.cluster import keeper

IS_ROOT = os.geteuid() == 0
UNSHARE = ["unshare", "--net"] if IS_ROOT else ["unshare", "--net", "--map-root-user"]
S3_KEYS = {
    "AWS_ACCESS_KEY_ID": "test-access-key",
    "AWS_SECRET_ACCESS_KEY": "test-secret-key",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}
QUIET = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_worker_niceness": "0",  # or other tests could starve the workers
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "DO_NOT_TRACK": "1",
}


def has_namespaces():
    tools = all(map(shutil.which, ("unshare", "nsenter", "ip")))
    return tools and not subprocess.run([*UNSHARE, "--mount", "true"], capture_output=True).returncode


def tree(process):
    return [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]


def command_line(process):
    with suppress(psutil.Error):
        return " ".join(process.cmdline())
    return ""


def once(process, condition):
    """The process, as soon as the condition holds. It must not end before."""
    deadline = time.monotonic() + 600
    while process.poll() is None and not condition():
        assert time.monotonic() < deadline, f"waited in vain\n{process.log.read_text()}"
        time.sleep(0.1)
    assert process.poll() is None, process.log.read_text()
    return process


class Network:
    """Only what it starts can be inside it, so leaving it ends exactly those processes."""

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="", dir="/tmp"))  # short, for Ray's sockets
        self.home = self.folder / "home"
        self.home.mkdir()
        (self.home / "ray_bootstrap_config.yaml").write_text("{}")  # or a head asks the clouds' metadata addresses
        self.variables = {
            **QUIET,
            **S3_KEYS,
            "AWS_ENDPOINT_URL": "http://127.0.0.1:9000",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "PYTHONUNBUFFERED": "1",
            "HOME": str(self.home),
            "TMPDIR": str(self.folder),
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            **{name: value for name, value in os.environ.items() if name.endswith(("PYTHONPATH", "_NUM_THREADS"))},
        }
        command = [*UNSHARE, sys.executable, "-P", keeper.__file__, keeper.namespace_of("self"), self.folder]
        self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        assert self._holder.stdout.readline() == b"up\n"
        self._started = []
        return self

    def __exit__(self, *_):
        for process in self._started:  # one may not have entered the namespace yet
            process.kill()
            process.wait(60)
        self._holder.communicate(timeout=120)

    def processes(self):
        return keeper.processes_beside(self._holder.pid)

    def _inside(self, command):
        user = [] if IS_ROOT else ["--user", "--preserve-credentials"]
        return ["nsenter", "--target", str(self._holder.pid), "--net", *user, *map(str, command)]

    def start(self, *command, cwd=None, **variables):
        """In the background. `log` is the file of its output."""
        log = self.folder / f"{len(self._started)}.log"
        with log.open("w") as file:
            process = subprocess.Popen(
                self._inside(command),
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                cwd=cwd or self.folder,
                env=self.variables | variables,
                start_new_session=True,
            )
        process.log = log
        self._started.append(process)
        return process

    def run(self, *command, status=0, **options):
        """Its output."""
        process = self.start(*command, **options)
        with suppress(subprocess.TimeoutExpired):
            process.wait(600)
        assert process.returncode == status, process.log.read_text()
        return process.log.read_text()

    def evaluate(self, imports, expression):
        code = f"import json; {imports}; print(json.dumps({expression}))"
        return json.loads(self.run(sys.executable, "-c", code).splitlines()[-1])

    def listeners(self):
        """Addresses in the kernel's hexadecimal, and ports."""
        tables = (Path(f"/proc/{self._holder.pid}/net", name) for name in ("tcp", "tcp6"))
        rows = [line.split() for table in tables if table.exists() for line in table.read_text().splitlines()[1:]]
        return {(row[1].partition(":")[0], int(row[1].partition(":")[2], 16)) for row in rows if row[3] == "0A"}

    def serve(self, port, *command, **options):
        return once(self.start(*command, **options), lambda: any(port == found for _, found in self.listeners()))
