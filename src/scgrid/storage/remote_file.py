"""Users' data files in an object store. Only the driver reads them, once."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from scgrid.core.errors import InputError
from scgrid.storage.folder import Folder, is_remote

__all__ = ["downloaded", "is_remote", "remote_stamp"]


def _objects(bucket: Any) -> dict[str, dict[str, Any]]:
    """By name below the location; a single file's name is empty."""
    single = bucket.describe("")
    found: dict[str, dict[str, Any]] = {"": single} if single else bucket.objects("")
    if not found:
        raise InputError(f"The data file {bucket} does not exist.")
    return found


def remote_stamp(url: str) -> list[tuple[str, int, str]]:
    """Changes whenever the file, or any file below the prefix, does."""
    return [(f"{url}/{name}", entry["Size"], entry["ETag"]) for name, entry in _objects(Folder(url)).items()]


@contextmanager
def downloaded(url: str) -> Iterator[Path]:
    """A temporary copy of the file or prefix, under its own name."""
    bucket: Any = Folder(url)
    with tempfile.TemporaryDirectory(prefix="scgrid-") as scratch:
        copy = Path(scratch, PurePosixPath(url).name)
        for name in _objects(bucket):
            if not (copy / name).resolve().is_relative_to(Path(scratch).resolve()):
                raise InputError(f"{url} holds the name {name!r}, which leads out of it.")
            bucket.download(name, copy / name)
        yield copy
