"""Time and true peak memory of one task, measured inside its own process."""

import ctypes
import re
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scgrid.core.ledger import LEDGER

MB = 1 << 20
_LINUX = sys.platform == "linux"


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime - LEDGER.uncharged_cpu_seconds


def _seconds() -> float:
    return time.perf_counter() - LEDGER.uncharged_seconds


def _peak_mb() -> float:
    """The highest resident size since the last reset, less the libraries' code."""
    if not _LINUX:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / MB
    kilobytes = dict(re.findall(r"(VmHWM|RssFile):\s+(\d+)", Path("/proc/self/status").read_text()))
    return (int(kilobytes["VmHWM"]) - int(kilobytes["RssFile"])) / 1024


def _reset_peak() -> None:
    if _LINUX:
        # Freed heap that stayed resident would hide new allocations.
        getattr(ctypes.CDLL(None), "malloc_trim", lambda _: None)(0)
        Path("/proc/self/clear_refs").write_text("5")


class Meter:
    """A task that names phases is charged for those alone; any other task for the whole of it."""

    def __init__(self) -> None:
        self._idle_mb = _peak_mb()
        self._started = _seconds(), _cpu_seconds()
        self._usage: dict[str, float] = {}

    def _add(self, name: str, amount: float) -> None:
        self._usage[name] = self._usage.get(name, 0) + amount

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Reading the input: its time and scratch memory are logged apart, the loaded values are charged."""
        start = time.perf_counter()
        yield
        self._add("load_seconds", time.perf_counter() - start)
        self._usage["load_peak_mb"] = max(0, _peak_mb() - self._idle_mb)
        _reset_peak()

    @contextmanager
    def phase(self, name: str) -> Iterator[None]:
        wall, cpu = _seconds(), _cpu_seconds()
        yield
        wall, cpu = _seconds() - wall, _cpu_seconds() - cpu
        for prefix in ("", f"{name}_"):
            self._add(f"{prefix}seconds", wall)
            self._add(f"{prefix}cpu_seconds", cpu)
        # An outside program holds its own copy of the input, so its peak takes the place of ours.
        self._usage["peak_mb"] = LEDGER.outside_peak_mb or max(0, _peak_mb() - self._idle_mb)

    def usage(self) -> dict[str, float]:
        wall, cpu = _seconds() - self._started[0], _cpu_seconds() - self._started[1]
        return {
            "seconds": wall,
            "cpu_seconds": cpu,
            "peak_mb": max(0, _peak_mb() - self._idle_mb),
        } | self._usage
