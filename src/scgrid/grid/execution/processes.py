"""scgrid's own long-lived processes, which speak over pipes and end when their input closes.

They spend their first seconds importing, so they can be started ahead of need.
"""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TypeAlias

Process: TypeAlias = "subprocess.Popen[bytes]"

_ahead: dict[tuple[object, ...], Process] = {}


def _identity(module: str, variables: Mapping[str, str]) -> tuple[object, ...]:
    return module, *sorted(variables.items())


def start_process(module: str, variables: Mapping[str, str]) -> Process:
    """In a session of its own, so that Ctrl-C reaches the driver alone, which then stops things in order."""
    return _ahead.pop(_identity(module, variables), None) or subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.launch", module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, **variables},
        start_new_session=True,
    )


def end_process(process: Process, grace: float) -> None:
    assert process.stdin
    with suppress(OSError):
        process.stdin.close()
    try:
        with suppress(subprocess.TimeoutExpired):
            process.wait(grace)
    finally:
        process.kill()
        process.wait()


@contextmanager
def started_ahead(module: str, variables: Mapping[str, str]) -> Iterator[None]:
    """The next `start_process` with these arguments gets this process. It is ended if none does."""
    identity = _identity(module, variables)
    _ahead[identity] = start_process(module, variables)
    try:
        yield
    finally:
        if unused := _ahead.pop(identity, None):
            end_process(unused, 0)
