"""The process that writes a driver's MLflow mirror, and waits out a server that is down. It dies with the driver.

Its input is described in `protocol`. Warnings for the user leave on standard output, as lines of JSON.
"""

import json
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, NoReturn

from scgrid.core.importing import kept_for_good
from scgrid.core.redaction import redact
from scgrid.grid.tracking.protocol import FINISH, STOP

if TYPE_CHECKING:
    from scgrid.grid.tracking.sync import Sync

LONGEST_PAUSE_SECONDS = 30
LAST_TRIES = 2


class Writer:
    def __init__(self) -> None:
        self._warnings = os.fdopen(os.dup(1), "w")
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)
        self._lines: SimpleQueue[str] = SimpleQueue()
        self._ending, self._stopping = threading.Event(), threading.Event()
        self._scratch = ""

    def run(self) -> NoReturn:
        threading.Thread(target=self._listen, daemon=True).start()
        try:
            self._mirror()
        except Exception as error:
            self._warn(error, "No result is lost; run the same command again to catch up.")
        self._exit()

    def _listen(self) -> None:
        """From the start, so that the driver never waits on a full pipe."""
        for line in map(str.strip, sys.stdin):
            if line == STOP:
                self._stopping.set()
            if line in (FINISH, STOP):
                self._ending.set()
            self._lines.put(line)
        self._exit()

    def _exit(self) -> NoReturn:
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)
        os._exit(0)

    def _warn(self, error: Exception, remedy: str) -> None:
        message = f"MLflow is behind ({type(error).__name__}: {redact(str(error))[:200]}). {remedy}"
        print(json.dumps(message), file=self._warnings, flush=True)

    def _mirror(self) -> None:
        with kept_for_good():
            from scgrid.grid.tracking import client, local, receipt
            from scgrid.grid.tracking.sync import Sync
            from scgrid.storage.disks import local_temporary_folder
            from scgrid.storage.store import Store

            client.load_mlflow()  # while the driver is still planning
        request = json.loads(self._lines.get())
        store, uri = Store(request["store"]), request["uri"]
        path = None if uri else local.database_in_place(store)
        if not (uri or path):
            self._scratch = tempfile.mkdtemp(prefix="scgrid-", dir=local_temporary_folder())
            path = local.working_copy(store, Path(self._scratch))

        def connect() -> Any:
            return client.open_database(path) if path else client.open_client(uri)

        sync = Sync(store, connect, request.pop("pending"))
        if self._follow(sync):
            if path and self._scratch:
                store.folder.write(client.DATABASE, path.read_bytes())
            if sync.is_complete:
                receipt.mark_current(store, uri)

    def _follow(self, sync: "Sync") -> bool:
        """Whether it came to the end."""
        line = ""
        while not self._stopping.is_set():
            if line == FINISH:
                self._persist(sync, sync.finish)
                return True
            if not self._lines.empty() or not self._persist(sync, sync.step):
                sync.task_ended(line := self._lines.get())
        with suppress(Exception):
            sync.end_open_runs()
        return False

    def _persist(self, sync: "Sync", action: Callable[[], bool | None]) -> bool | None:
        """Tries for as long as tasks are running, and then twice more."""
        pause, tries_left = 1, LAST_TRIES
        while True:
            try:
                return action()
            except Exception as error:
                sync.forget_connection()
                tries_left -= self._ending.is_set()
                if not tries_left:
                    raise
                if pause == 1 and not self._ending.is_set():
                    self._warn(error, "The grid goes on, and MLflow catches up when it answers again.")
                self._ending.wait(pause)
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)


def main() -> NoReturn:
    Writer().run()
