"""Opening MLflow quietly: no telemetry, no log lines, and a database that is never half made."""

import logging
import os
import tempfile
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from scgrid.storage.disks import local_temporary_folder
from scgrid.storage.folder import Folder

DATABASE = "mlflow.db"
QUIET = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}


def sqlite_uri(path: Path) -> str:
    return f"sqlite:///{quote(str(path))}"


def load_mlflow() -> Any:
    os.environ.update(QUIET)
    import mlflow

    logging.getLogger("mlflow").setLevel(logging.ERROR)
    return mlflow


def open_client(uri: str) -> Any:
    return load_mlflow().MlflowClient(uri)


def empty_database() -> bytes:
    """Making one takes over a second of migrations, so it is kept in the user's cache folder."""
    cache = Folder(Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "scgrid"))
    name = f"mlflow-{version('mlflow')}.db"
    with suppress(OSError):
        return cache.read(name)
    load_mlflow()
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with tempfile.TemporaryDirectory(dir=local_temporary_folder()) as scratch:
        SqlAlchemyStore(sqlite_uri(Path(scratch, name)), "mlflow-artifacts:/").engine.dispose()
        content = Path(scratch, name).read_bytes()
    with suppress(OSError):
        cache.write(name, content)
    return content


def open_database(path: Path) -> Any:
    """A client of the SQLite file, which is made if it is missing."""
    if not path.exists():
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
        Folder(path.parent).write(path.name, empty_database())
    return open_client(sqlite_uri(path))
