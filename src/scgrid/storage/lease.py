"""A lock for storage that has none: a file that its holder keeps rewriting, and that is free once it stands still.

No clocks are compared. Should two drivers both believe they hold it, one finds out at its next renewal.
"""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from scgrid.storage.folder import LOCK, Folder, FolderInUse

RENEWAL_SECONDS = 2.0
MISSED_RENEWALS = 6


class Lease:
    def __init__(self, open_folder: Callable[[], Folder]) -> None:
        self._open_folder = open_folder
        self._name = uuid.uuid4().hex.encode()
        self._released = threading.Event()
        self.is_lost = False

    @contextmanager
    def held(self) -> Iterator[None]:
        self._outwait_holder()
        self._sign()
        renewals = threading.Thread(target=self._keep, daemon=True)
        renewals.start()
        try:
            yield
        finally:
            self._released.set()
            renewals.join(RENEWAL_SECONDS)

    def _read(self) -> bytes | None:
        with suppress(FileNotFoundError):
            return self._open_folder().read(LOCK)
        return None

    def _sign(self) -> None:
        self._open_folder().write(LOCK, self._name + b" " + uuid.uuid4().hex.encode())

    def _outwait_holder(self) -> None:
        first = self._read()
        for _ in range(MISSED_RENEWALS if first else 0):
            time.sleep(RENEWAL_SECONDS)
            if (now := self._read()) is None:
                return
            if now != first:
                raise FolderInUse(self._open_folder())

    def _keep(self) -> None:
        while not self.is_lost:
            is_over = self._released.wait(RENEWAL_SECONDS)
            with suppress(OSError):  # an outage, in which nobody else can take it either
                self.is_lost = not (self._read() or self._name).startswith(self._name)
                if not self.is_lost:
                    self._open_folder().remove(LOCK) if is_over else self._sign()
            if is_over:
                return
