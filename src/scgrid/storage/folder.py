"""The few file operations that the store is built on. Names are relative, with forward slashes."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from scgrid.core.errors import InputError

SCRATCH_PREFIX = ".scgrid-"


class Folder:
    def __init__(self, location: str | Path) -> None:
        self.path = Path(location).expanduser().absolute()

    def __str__(self) -> str:
        return str(self.path)

    def address(self, name: str) -> str:
        """Where zarr finds this name."""
        return str(self.path / name)

    def read(self, name: str) -> bytes:
        return (self.path / name).read_bytes()

    def write(self, name: str, data: bytes) -> None:
        """The file appears whole or not at all, and an earlier version survives a failed write."""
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
        """What lies directly in a sub-folder, scratch files left out; nothing if it does not exist."""
        entries = (self.path / name).iterdir() if self.exists(name) else ()
        return [entry.name for entry in entries if not entry.name.startswith(SCRATCH_PREFIX)]

    def sizes(self, name: str) -> dict[str, int]:
        """Every file below a sub-folder, with its size."""
        root = self.path / name
        return {f.relative_to(root).as_posix(): f.stat().st_size for f in root.rglob("*") if f.is_file()}

    def holds(self, name: str, sizes: dict[str, int]) -> bool:
        """Whether these files are all there at these sizes. zarr reads a lost chunk as zeros, silently."""
        return not sizes or sizes.items() <= self.sizes(name).items()

    def remove(self, name: str) -> None:
        target = self.path / name
        if target.is_dir():
            shutil.rmtree(target, ignore_errors=True)
        else:
            target.unlink(missing_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Held by one driver at a time. The system frees it when its holder dies."""
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / f"{SCRATCH_PREFIX}lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"Another scgrid run is using {self}. Wait for it, or choose another --out.") from None
        try:
            yield
        finally:
            lock.release()
