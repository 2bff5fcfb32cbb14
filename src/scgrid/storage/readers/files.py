"""A user's file or folder, local or on S3."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, Self

import fsspec

from scgrid.core.errors import InputError
from scgrid.storage.source import Location

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz"}
_TEXT_BLOCK = 1 << 24


def is_store_error(error: Exception) -> bool:
    """Whether S3's libraries raised it, which are optional and so not imported."""
    return type(error).__module__.startswith(("botocore", "aiobotocore", "aiohttp"))


@dataclass(frozen=True)
class File:
    location: Location

    def __str__(self) -> str:
        return str(self.location)

    def __truediv__(self, name: str) -> Self:
        return type(self)(self.location / name if isinstance(self.location, Path) else f"{self.location}/{name}")

    @property
    def system(self) -> Any:
        if isinstance(self.location, Path):
            return fsspec.filesystem("file")
        try:
            return fsspec.filesystem("s3", use_listings_cache=False)
        except ImportError:
            raise InputError(f"Reading {self} needs s3fs: pip install 'scgrid[s3]'.") from None

    @property
    def name(self) -> str:
        return PurePosixPath(self.location).name

    @property
    def plain_name(self) -> PurePosixPath:
        """Without the suffix of its compression."""
        name = PurePosixPath(self.name)
        return name.with_suffix("") if name.suffix.lower() in COMPRESSIONS else name

    @property
    def parent(self) -> Self:
        return type(self)(self.location.parent if isinstance(self.location, Path) else str(self).rpartition("/")[0])

    def existing(self) -> Self:
        with self._reaching():
            if not self.system.exists(str(self)):
                raise InputError(f"The file {self} does not exist.")
        return self

    def is_folder(self) -> bool:
        with self._reaching():
            return bool(self.system.isdir(str(self)))

    def children(self) -> list[Self]:
        with self._reaching():
            names = [PurePosixPath(path).name for path in self.system.ls(str(self), detail=False)]
        return [self / name for name in sorted(names) if not name.startswith("._")]

    def names_below(self) -> set[str]:
        """Of all files in a folder, relative to it."""
        start = len(self.system.info(str(self))["name"].rstrip("/")) + 1
        return {path[start:] for path in self.system.find(str(self))}

    def state(self) -> list[Any]:
        """Changes whenever the content may have."""
        if isinstance(self.location, str):
            with self._reaching():
                found = self.system.find(str(self), detail=True)
            return [(name, info["size"], info.get("ETag")) for name, info in sorted(found.items())]
        paths = sorted(self.location.rglob("*")) if self.location.is_dir() else [self.location]
        return [(str(p), (s := p.stat()).st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for p in paths if p.exists()]

    def open(self) -> IO[bytes]:
        """Its bytes, decompressed."""
        compression = COMPRESSIONS.get(PurePosixPath(self.name).suffix.lower())
        opened: IO[bytes] = fsspec.core.OpenFile(self.system, str(self), compression=compression).open()
        return opened

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if is_store_error(error) or (isinstance(error, OSError) and isinstance(self.location, str)):
                raise InputError(f"Cannot reach {self}: {error}.") from None
            raise


def line_blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """The rest of a text file in blocks of whole lines, each with its line end."""
    rest = b""
    while block := stream.read(_TEXT_BLOCK):
        end = max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
        if end:
            yield rest + block[:end]
        rest = block[end:] if end else rest + block
    if rest:
        yield rest + b"\n"
