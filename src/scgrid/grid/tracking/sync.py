"""Which of a plan's parts MLflow still lacks. After any error the same calls can simply be made again."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from typing import Any

from scgrid.grid.plan import Plan
from scgrid.grid.summary import Outcomes
from scgrid.grid.tracking.runs import RunWriter
from scgrid.storage.store import Store


class Sync:
    def __init__(self, store: Store, connect: Callable[[], Any], pending: Iterable[str]) -> None:
        self._store, self._connect, self._plan = store, connect, Plan.load(store)
        self._outcomes = Outcomes(store, self._plan)
        self._writer: RunWriter | None = None
        self._waiting: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._missing: Counter[tuple[int, int]] = Counter()
        self._ready: deque[tuple[int, int]] = deque()
        self._was_interrupted = False
        self.is_complete = True
        """False once a part has turned out to have no result yet."""
        unfinished = set(pending)
        for index, entry in enumerate(self._plan.entries):
            for number, part in enumerate(entry.parts):
                for key in unfinished.intersection(part.costs + part.scores):
                    self._waiting[key].append((index, number))
                    self._missing[index, number] += 1
                if not self._missing[index, number]:
                    self._ready.append((index, number))

    def task_ended(self, key: str) -> None:
        for part in self._waiting.pop(key, ()):
            self._missing[part] -= 1
            if not self._missing[part]:
                self._ready.append(part)

    def forget_connection(self) -> None:
        """A request that failed may have arrived all the same, so what MLflow has must be read again."""
        self._was_interrupted |= self._writer is not None
        self._writer = None

    def step(self) -> bool:
        """Write one part. False if none is ready."""
        writer = self._open()
        if not self._ready:
            return False
        index, number = self._ready[0]
        summary = self._outcomes.part(self._plan.entries[index].parts[number])
        if summary.status == "pending":
            self.is_complete = False
        else:
            writer.write(index, number, summary)
        self._ready.popleft()
        return True

    def finish(self) -> None:
        while self.step():
            pass
        if self._was_interrupted:  # a stalled server may have created a run long after it was asked to
            self._writer = None
        self.end_open_runs()

    def end_open_runs(self) -> None:
        writer = self._open()
        for index, entry in enumerate(self._plan.entries):
            if writer.is_open(index):
                writer.write(index, len(entry.parts) - 1, self._outcomes.part(entry.parts[-1]))

    def _open(self) -> RunWriter:
        if self._writer is None:
            self._writer = RunWriter(self._connect(), self._store.identity, self._plan)
        return self._writer
