"""How much memory a machine has, and how much a running task holds."""

from contextlib import suppress
from pathlib import Path

import psutil

MB = 1 << 20
USABLE_SHARE = 0.9


def usable_mb() -> float:
    """What tasks may fill of this machine, or of its container or batch job."""
    limits = [psutil.virtual_memory().total]
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            for level in (Path(group), *Path(group).parents) if controllers in ("", "memory") else ():
                with suppress(OSError, ValueError):  # no such level here, or "max"
                    limits.append(int(Path(f"/sys/fs/cgroup/{controllers}{level}", name).read_text()))
    return USABLE_SHARE * min(limits) / MB


def descendants(pid: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return psutil.Process(pid).children(recursive=True)
    return []


def resident_mb(process: psutil.Process) -> float:
    """Less the pages of libraries and mapped files, where the system tells them apart."""
    with suppress(psutil.Error):
        memory = process.memory_info()
        return float(memory.rss - getattr(memory, "shared", 0)) / MB
    return 0


def tree_mb(pid: int) -> float:
    """A process with all that it started. Pages that a fork shares with its parent count once."""
    total = resident_mb(psutil.Process(pid))
    for process in descendants(pid):
        try:
            total += process.memory_full_info().uss / MB
        except psutil.Error:
            total += resident_mb(process)
    return total


def kernel_kills() -> int | None:
    """How many processes the kernel has ended for lack of memory; None where it does not say."""
    with suppress(OSError, KeyError):
        return int(dict(line.split() for line in Path("/proc/vmstat").read_text().splitlines())["oom_kill"])
    return None
