"""The few file operations that the store is built on. Names are relative, with forward slashes."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from filelock import FileLock, Timeout

from scgrid.core.errors import InputError

SCRATCH_PREFIX = ".scgrid-"
LOCK = f"{SCRATCH_PREFIX}lock"


class FolderInUse(InputError):
    def __init__(self, folder: "Folder") -> None:
        super().__init__(f"Another scgrid run is using {folder}. Wait for it, or choose another --out.")


def is_remote(location: str | Path) -> bool:
    return isinstance(location, str) and "://" in location


class Folder:
    """`Folder(location)` is a folder on a file system or, for `s3://`, a prefix in an object store."""

    path: Path | None = None
    """Set on a file system only."""
    had_outage: ClassVar[bool] = False
    """Whether this process has at some time been cut off from this kind of folder."""

    def __new__(cls, location: str | Path) -> Any:
        # Imported by name, so that task keys do not depend on whether s3fs is installed.
        return super().__new__(import_module("scgrid.storage.bucket").Bucket if is_remote(location) else Directory)

    def __init__(self, location: str | Path) -> None:
        self._location = str(location)

    def __str__(self) -> str:
        return self._location

    def address(self, name: str) -> str:
        """Where zarr finds this name."""
        return f"{self}/{name}"

    def holds(self, name: str, sizes: dict[str, int]) -> bool:
        """Whether these files are all there at these sizes. zarr reads a lost chunk as zeros, silently."""
        return not sizes or sizes.items() <= self.sizes(name).items()

    def check_lock(self) -> None:
        """Raise `FolderInUse` if the lock has passed to another driver. A file system's lock never does."""

    def read(self, name: str) -> bytes:
        raise NotImplementedError

    def write(self, name: str, data: bytes) -> None:
        """The file appears whole or not at all, and an earlier version survives a failed write."""
        raise NotImplementedError

    def exists(self, name: str = "") -> bool:
        raise NotImplementedError

    def names(self, name: str = "") -> list[str]:
        """What lies directly in a sub-folder, scratch files left out; nothing if it does not exist."""
        raise NotImplementedError

    def sizes(self, name: str) -> dict[str, int]:
        """Every file below a sub-folder, with its size."""
        raise NotImplementedError

    def remove(self, name: str) -> None:
        """A file or a sub-folder, if it is there."""
        raise NotImplementedError

    def locked(self) -> AbstractContextManager[None]:
        """Held by one driver at a time, and free again once its holder has died."""
        raise NotImplementedError


class Directory(Folder):
    path: Path

    def __init__(self, location: str | Path) -> None:
        self.path = Path(location).expanduser().absolute()
        super().__init__(self.path)

    def read(self, name: str) -> bytes:
        return (self.path / name).read_bytes()

    def write(self, name: str, data: bytes) -> None:
        target = self.path / name
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch = target.with_name(f"{SCRATCH_PREFIX}{uuid.uuid4().hex}")
        try:
            with scratch.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)

    def exists(self, name: str = "") -> bool:
        return (self.path / name).exists()

    def names(self, name: str = "") -> list[str]:
        entries = (self.path / name).iterdir() if self.exists(name) else ()
        return [entry.name for entry in entries if not entry.name.startswith(SCRATCH_PREFIX)]

    def sizes(self, name: str) -> dict[str, int]:
        root = self.path / name
        return {f.relative_to(root).as_posix(): f.stat().st_size for f in root.rglob("*") if f.is_file()}

    def remove(self, name: str) -> None:
        target = self.path / name
        if target.is_dir():
            shutil.rmtree(target, ignore_errors=True)
        else:
            target.unlink(missing_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / LOCK, blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise FolderInUse(self) from None
        try:
            yield
        finally:
            lock.release()
