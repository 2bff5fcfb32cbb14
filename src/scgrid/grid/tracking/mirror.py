"""The driver's end of the MLflow mirror. A process of its own writes it, so that it never holds up a task."""

import json
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Self

from scgrid.grid.execution.processes import end_process, start_process
from scgrid.grid.tracking.protocol import FINISH, STOP, VARIABLES, WRITER
from scgrid.grid.tracking.receipt import RECEIPT, is_current
from scgrid.storage.store import Store

STOPPING_SECONDS = 2


class Mirror:
    """Follows the plan that is saved in the store."""

    def __init__(self, store: Store, uri: str | None, pending: Iterable[str], warn: Callable[[str], None]) -> None:
        self._store, self._uri, self._pending, self._warn = store, uri, list(pending), warn
        self._is_needed = bool(self._pending) or not is_current(store, uri)

    def __enter__(self) -> Self:
        if self._is_needed:
            self._store.folder.remove(RECEIPT)
            self._process = start_process(WRITER, VARIABLES)
            self._warnings = threading.Thread(target=self._pass_on_warnings, daemon=True)
            self._warnings.start()
            # Through the pipe, as a URI may hold a password and a command line is public.
            self._send(json.dumps({"store": str(self._store.folder), "uri": self._uri, "pending": self._pending}))
        return self

    def task_ended(self, key: str) -> None:
        self._send(key)

    def finish(self) -> None:
        """No more tasks will end."""
        if self._is_needed:
            self._send(FINISH)

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if not self._is_needed:
            return
        try:
            self._send(STOP if error_type else FINISH)
            self._warnings.join(STOPPING_SECONDS if error_type else None)
        finally:
            end_process(self._process, 0.5)
        if self._process.returncode and not error_type:
            self._warn(f"MLflow is behind: its writer ended with status {self._process.returncode}. No result is lost.")

    def _send(self, line: str) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.write(line.encode() + b"\n")
            self._process.stdin.flush()

    def _pass_on_warnings(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                self._warn(json.loads(line))
