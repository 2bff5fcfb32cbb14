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

from tests.support import wait_until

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
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "DO_NOT_TRACK": "1",
}


def has_namespaces():
    tools = all(map(shutil.which, ("unshare", "nsenter", "ip")))
    return tools and not subprocess.run([*UNSHARE, "--mount", "true"], capture_output=True).returncode


def kill(processes):
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def tree(process):
    return [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]


def command_line(process):
    with suppress(psutil.Error):
        return " ".join(process.cmdline())
    return ""


def once(process, condition):
    """The process, as soon as the condition holds. It must not end before."""
    wait_until(lambda: process.poll() is not None or condition() or time.sleep(0.1), 600)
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
        script = "ip link set lo up && echo up && exec cat"
        self._holder = subprocess.Popen([*UNSHARE, "sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._holder.stdout.readline() == b"up\n"
        self._namespace = Path(f"/proc/{self._holder.pid}/ns/net").readlink()
        assert self._namespace != Path("/proc/self/ns/net").readlink()
        self._started = []
        return self

    def __exit__(self, *_):
        while inside := self.processes():
            kill(inside)
        for process in self._started:
            process.wait()
        self._holder.communicate()
        shutil.rmtree(self.folder, ignore_errors=True)

    def processes(self):
        found = []
        for process in psutil.process_iter():
            with suppress(OSError):
                if (
                    process.pid != self._holder.pid
                    and Path(f"/proc/{process.pid}/ns/net").readlink() == self._namespace
                ):
                    found.append(process)
        return found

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
        assert process.wait(900) == status, process.log.read_text()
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
