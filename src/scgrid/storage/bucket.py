"""A prefix in an S3-compatible object store, as a folder. Credentials come from the usual AWS sources.

Listing and deleting use S3's own calls: fsspec's `ls` and `rm` take some errors for absence, and names for patterns.
"""

import errno
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

from scgrid.core.errors import InputError
from scgrid.core.redaction import redact
from scgrid.storage.folder import SCRATCH_PREFIX, Folder, FolderInUse
from scgrid.storage.lease import Lease

try:
    import fsspec
    import s3fs
    from aiobotocore.session import AioSession
    from aiohttp import ClientError
    from botocore import exceptions
except ImportError:
    raise InputError("Object stores need the package s3fs: install scgrid with the extra [s3].") from None

LONGEST_OUTAGE_SECONDS = 600
_NO_CONNECTION = (exceptions.ConnectionError, exceptions.HTTPClientError, ClientError, ConnectionError, TimeoutError)
_SERVER_TROUBLE = (errno.EBUSY, errno.EIO, s3fs.errors.EREMOTEIO)
_MOST_DELETIONS = 1000
_LONGEST_PAUSE_SECONDS = 15  # between two tries of s3fs


def _is_worth_repeating(error: Exception) -> bool:
    is_outage = isinstance(error, _NO_CONNECTION)
    Bucket.had_outage |= is_outage
    return is_outage and Bucket.was_reached


def prepare_for_tasks() -> None:
    """In a fork server: make zarr's requests wait out an outage too, and parse S3's API description only once."""
    s3fs.set_custom_error_handler(_is_worth_repeating)
    s3fs.S3FileSystem.retries = LONGEST_OUTAGE_SECONDS // _LONGEST_PAUSE_SECONDS
    settings = fsspec.config.conf.setdefault("s3", {})
    if "session" not in settings:
        session = settings["session"] = AioSession(profile=settings.get("profile"))
        loader = session.get_component("data_loader")
        for kind in ("service-2", "endpoint-rule-set-1"):
            loader.load_service_model("s3", kind, api_version=None)
        for name in ("endpoints", "partitions", "sdk-default-configuration", "_retry"):
            loader.load_data(name)


class Bucket(Folder):
    was_reached: ClassVar[bool] = False
    """Whether this process has had an answer from any bucket."""

    def __init__(self, location: str | Path) -> None:
        super().__init__(str(location).rstrip("/"))
        scheme, _, rest = str(self).partition("://")
        self._bucket, _, self._prefix = rest.partition("/")
        if redact(str(self)) != str(self) and ("@" in rest or "?" in rest):
            raise InputError("Credentials do not belong in a location. Set them as for the AWS command line.")
        if scheme != "s3" or not self._bucket or any(sign in rest for sign in ("?", "#", "::", "//")):
            raise InputError(f"Cannot use {location}: give a path or s3://BUCKET/PREFIX, without ?, #, :: or //.")
        self._files = s3fs.S3FileSystem(use_listings_cache=False)
        self._has_answered = False
        self._lease: Lease | None = None

    def _key(self, name: str) -> str:
        return f"{self._prefix}/{name}".strip("/")

    def _below(self, name: str) -> str:
        return f"{self._key(name)}/".lstrip("/")

    def _call(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """A store that has answered before is waited for. One that never has is more likely a wrong address."""
        deadline = time.monotonic() + LONGEST_OUTAGE_SECONDS * self._has_answered
        while True:
            try:
                answer = function(*arguments, **options)
            except FileNotFoundError:
                raise
            except (OSError, ClientError, exceptions.BotoCoreError) as error:
                may_pass = isinstance(error, _NO_CONNECTION) or getattr(error, "errno", None) in _SERVER_TROUBLE
                Bucket.had_outage |= may_pass
                if not may_pass or time.monotonic() > deadline:
                    advice = ". The store is down, or AWS_ENDPOINT_URL is wrong" * isinstance(error, _NO_CONNECTION)
                    raise OSError(redact(f"Cannot use {self}: {error}{advice}")) from None
                time.sleep(1)
            else:
                self._has_answered = Bucket.was_reached = True
                return answer

    def _pages(self, prefix: str, **options: Any) -> Iterator[dict[str, Any]]:
        while True:
            try:
                page = self._call(self._files.call_s3, "list_objects_v2", Bucket=self._bucket, Prefix=prefix, **options)
            except FileNotFoundError:
                raise InputError(f"The bucket {self._bucket!r} does not exist.") from None
            yield page
            if not page["IsTruncated"]:
                return
            options["ContinuationToken"] = page["NextContinuationToken"]

    def objects(self, name: str) -> dict[str, dict[str, Any]]:
        """S3's description of every object below a sub-folder, less the empty ones that stand for folders."""
        prefix = self._below(name)
        found = (entry for page in self._pages(prefix) for entry in page.get("Contents", ()))
        return {entry["Key"].removeprefix(prefix): entry for entry in found if not entry["Key"].endswith("/")}

    def _is_object(self, name: str) -> bool:
        first = next(self._pages(self._key(name), MaxKeys=1)).get("Contents", ())
        return any(entry["Key"] == self._key(name) for entry in first)

    def read(self, name: str) -> bytes:
        return bytes(self._call(self._files.cat_file, self.address(name), max_concurrency=1))

    def write(self, name: str, data: bytes) -> None:
        self.check_lock()
        self._call(self._files.pipe_file, self.address(name), data)

    def exists(self, name: str = "") -> bool:
        return bool(self._is_object(name) or next(self._pages(self._below(name), MaxKeys=1)).get("Contents"))

    def names(self, name: str = "") -> list[str]:
        prefix, found = self._below(name), []
        for page in self._pages(prefix, Delimiter="/"):
            found += [entry["Key"] for entry in page.get("Contents", ())]
            found += [entry["Prefix"] for entry in page.get("CommonPrefixes", ())]
        names = (key.removeprefix(prefix).rstrip("/") for key in found)
        return [name for name in names if name and not name.startswith(SCRATCH_PREFIX)]

    def sizes(self, name: str) -> dict[str, int]:
        return {key: entry["Size"] for key, entry in self.objects(name).items()}

    def remove(self, name: str) -> None:
        self.check_lock()
        keys = [entry["Key"] for entry in self.objects(name).values()] + ([self._key(name)] if name else [])
        for start in range(0, len(keys), _MOST_DELETIONS):
            batch = {"Objects": [{"Key": key} for key in keys[start : start + _MOST_DELETIONS]], "Quiet": True}
            answer = self._call(self._files.call_s3, "delete_objects", Bucket=self._bucket, Delete=batch)
            for error in answer.get("Errors", ()):
                raise OSError(f"Cannot delete {error['Key']} from {self}: {error['Message']}")

    @contextmanager
    def locked(self) -> Iterator[None]:
        # On a folder of its own, which does not wait out an outage: Ctrl-C must not hang on giving the lease back.
        lease = Lease(lambda: Bucket(str(self)))
        with lease.held():
            self._lease = lease
            yield

    def check_lock(self) -> None:
        if self._lease and self._lease.is_lost:
            raise FolderInUse(self)
