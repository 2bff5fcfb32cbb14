"""What a method tells the meter of its own task: the cost of outside programs, and work that is not its own."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass
class Ledger:
    outside_peak_mb: float = 0.0
    """The peak of the process trees that it started."""
    uncharged_seconds: float = 0.0
    uncharged_cpu_seconds: float = 0.0

    @contextmanager
    def uncharged(self) -> Iterator[None]:
        wall, cpu = time.perf_counter(), time.process_time()
        try:
            yield
        finally:
            self.uncharged_seconds += time.perf_counter() - wall
            self.uncharged_cpu_seconds += time.process_time() - cpu


LEDGER = Ledger()
"""One for the process, since each task has a process of its own."""
