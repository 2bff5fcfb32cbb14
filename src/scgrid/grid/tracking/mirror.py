"""Keeps MLflow in step with the store from a thread of the driver, so that it never holds up a task."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from queue import SimpleQueue
from typing import Self

from scgrid.core.hashing import digest
from scgrid.grid.summary import Outcomes
from scgrid.grid.tracking.client import DATABASE, open_client, open_database
from scgrid.grid.tracking.runs import RunWriter, run_identity

RECEIPT = "store/mirrored.json"


class Mirror:
    def __init__(self, outcomes: Outcomes, uri: str | None, pending: set[str], warn: Callable[[str], None]) -> None:
        self._outcomes, self._uri, self._warn = outcomes, uri, warn
        self._store, self._plan = outcomes.store, outcomes.plan
        self._ready: SimpleQueue[tuple[int, int] | None] = SimpleQueue()
        self._waiting: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._missing: Counter[tuple[int, int]] = Counter()
        self._interrupted = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        identities = []
        for index, entry in enumerate(self._plan.entries):
            for number, part in enumerate(entry.parts):
                identities.append(run_identity(entry, number))
                for key in pending.intersection(part.costs + part.scores):
                    self._waiting[key].append((index, number))
                    self._missing[index, number] += 1
                if not self._missing[index, number]:
                    self._ready.put((index, number))
        self._receipt = digest(uri, identities, self._plan.skips)
        is_there = bool(uri) or self._store.folder.exists(DATABASE)
        self._is_current = not pending and is_there and self._store.read_json(RECEIPT) == self._receipt

    def __enter__(self) -> Self:
        if not self._is_current:
            self._store.folder.remove(RECEIPT)
            self._thread.start()
        return self

    def task_ended(self, key: str) -> None:
        for part in self._waiting.pop(key, ()):
            self._missing[part] -= 1
            if not self._missing[part]:
                self._ready.put(part)

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if not self._is_current:
            self._interrupted = error_type is not None
            self._ready.put(None)
            self._thread.join(3 if self._interrupted else None)

    def _work(self) -> None:
        try:
            client = open_client(self._uri) if self._uri else open_database(self._store.folder.path / DATABASE)
            writer = RunWriter(client, self._store.identity, self._plan)
            while (ready := self._ready.get()) and not self._interrupted:
                self._write(writer, *ready)
            if not self._interrupted:
                self._store.write_json(RECEIPT, self._receipt)
                return
            for index, entry in enumerate(self._plan.entries):
                if writer.is_open(index):
                    self._write(writer, index, len(entry.parts) - 1)
        except Exception as error:
            self._warn(
                f"MLflow is behind ({type(error).__name__}: {str(error)[:200]}). "
                "No result is lost; run the same command again to catch up."
            )

    def _write(self, writer: RunWriter, index: int, part: int) -> None:
        writer.write(index, part, self._outcomes.part(self._plan.entries[index].parts[part]))
