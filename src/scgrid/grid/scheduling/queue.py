"""The tasks that wait: for their inputs, or for room."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice

from scgrid.grid.plan import Task
from scgrid.grid.scheduling.forecasts import Forecasts


class TaskQueue:
    """Ready tasks stand in one line for each kind of need, so that small ones can pass large ones that do not fit."""

    def __init__(self, pending: dict[str, Task], forecasts: Forecasts) -> None:
        self.pending = dict(pending)
        self.alone: set[str] = set()
        """Those that must have a node to themselves."""
        self._forecasts = forecasts
        self._dependents: dict[str, list[str]] = defaultdict(list)
        self._missing_inputs: Counter[str] = Counter()
        self._lines: dict[tuple[bool, bool, int], list[tuple[bool, float, str]]] = defaultdict(list)
        for task in pending.values():
            for needed in set(task.inputs):
                if needed in pending:
                    self._dependents[needed].append(task.key)
                    self._missing_inputs[task.key] += 1
            if task.key not in self._missing_inputs:
                self.add(task)

    def add(self, task: Task) -> None:
        """Scoring goes first, so that results appear as tasks finish; then the longest."""
        cost = self._forecasts.cost(task)
        line = task.uses_gpu, task.key in self.alone, round(math.log2(max(cost.memory_mb, 256)))
        heapq.heappush(self._lines[line], (not task.inputs, -cost.seconds, task.key))

    def fronts(self) -> list[Task]:
        """The first task of each line, the most urgent first."""
        for name, line in list(self._lines.items()):
            while line and line[0][-1] not in self.pending:
                heapq.heappop(line)
            if not line:
                del self._lines[name]
        return [self.pending[key] for *_, key in sorted(line[0] for line in self._lines.values())]

    def take(self, front: Task) -> None:
        heapq.heappop(next(line for line in self._lines.values() if line and line[0][-1] == front.key))

    def sample(self, most: int) -> list[Task]:
        """Some of the ready tasks from each line."""
        keys = (key for line in self._lines.values() for *_, key in islice(line, -(-most // len(self._lines))))
        return [self.pending[key] for key in keys if key in self.pending]

    def end(self, key: str, *, is_done: bool) -> Iterator[str]:
        """Yields the tasks that now lack an input for good."""
        del self.pending[key]
        for dependent in self._dependents.pop(key, ()):
            if dependent not in self.pending:
                continue
            if not is_done:
                yield dependent
                continue
            self._missing_inputs[dependent] -= 1
            if not self._missing_inputs[dependent]:
                del self._missing_inputs[dependent]
                self.add(self.pending[dependent])
