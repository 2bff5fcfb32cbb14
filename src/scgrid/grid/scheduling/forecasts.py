"""A task's time and memory: its method's estimate from the data's size, corrected by the records of similar tasks."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from scgrid.core.types import Cost
from scgrid.grid.plan import Task
from scgrid.storage.store import Store

RECORDS_READ = 3
"""For each kind and size of task."""
LARGE_MB = 500
"""Every record of a task that is forecast to need this much is read."""


@dataclass
class _Measured:
    records: int = 0
    seconds: float = 0
    estimated_seconds: float = 0
    memory_ratio: float = 0
    peak_mb: float = 0


def _kind(task: Task) -> tuple[str, str]:
    return task.module, task.arguments["method"]["code"]["reference"] if "method" in task.arguments else ""


def _estimated_mb(task: Task) -> float:
    return max(1, task.cost.memory_mb)


def _size(task: Task) -> int:
    return round(math.log2(_estimated_mb(task)))


class Forecasts:
    def __init__(self, store: Store, done: Iterable[Task]) -> None:
        self._store = store
        self._measured: dict[tuple[str, str], dict[int, _Measured]] = defaultdict(dict)
        for task in done:
            self.learn(task)

    def learn(self, task: Task) -> None:
        """From a task that is done."""
        sizes = self._measured[_kind(task)]
        seen = sizes.get(_size(task), _Measured())
        if (seen.records < RECORDS_READ or seen.peak_mb > LARGE_MB) and (record := self._store.done(task.key)):
            peak = max(record.usage.get("peak_mb", 0), record.usage.get("load_peak_mb", 0))
            seen.records += 1
            seen.seconds += record.usage.get("seconds", 0) + record.usage.get("load_seconds", 0)
            seen.estimated_seconds += task.cost.seconds
            seen.memory_ratio = max(seen.memory_ratio, peak / _estimated_mb(task))
            seen.peak_mb = max(seen.peak_mb, peak)
            sizes[_size(task)] = seen

    def cost(self, task: Task) -> Cost:
        """Ratios carry over to tasks of about the same size only: on small data they are mostly fixed costs."""
        sizes, size = self._measured[_kind(task)], _size(task)
        seen = sizes.get(size) or sizes.get(size + 1) or sizes.get(size - 1)
        if seen is None:
            smaller = (measured.peak_mb for other, measured in sizes.items() if other < size)
            return Cost(task.cost.seconds, max([task.cost.memory_mb, *smaller]))
        slowness = seen.seconds / seen.estimated_seconds if seen.estimated_seconds else 1
        return Cost(task.cost.seconds * slowness, _estimated_mb(task) * seen.memory_ratio)
