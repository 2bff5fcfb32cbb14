"""Holds a new network namespace until its input closes, and then ends all that is in it, even after a killed test run.

Arguments: the namespace that the tests run in, and a folder to remove.
"""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil


def kill(processes):
    for process in processes:
        with suppress(psutil.Error):
            process.kill()


def namespace_of(pid):
    with suppress(OSError):
        return str(Path(f"/proc/{pid}/ns/net").readlink())
    return None


def processes_beside(keeper):
    namespace = namespace_of(keeper)
    assert namespace
    return [found for found in psutil.process_iter() if found.pid != keeper and namespace_of(found.pid) == namespace]


if __name__ == "__main__":
    outside, folder = sys.argv[1:]
    if namespace_of("self") == outside or processes_beside(os.getpid()):
        sys.exit("This is not a new network namespace.")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    print("up", flush=True)
    sys.stdin.read()
    while inside := processes_beside(os.getpid()):
        kill(inside)
    shutil.rmtree(folder, ignore_errors=True)
