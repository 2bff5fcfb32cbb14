"""Opening MLflow quietly: no telemetry, no log lines, and a database that is never half made."""

import logging
import os
import uuid
from pathlib import Path
from typing import Any
from urllib.parse import quote

from scgrid.storage.folder import SCRATCH_PREFIX

DATABASE = "mlflow.db"
QUIET = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}


def sqlite_uri(path: Path) -> str:
    return f"sqlite:///{quote(str(path))}"


def open_client(uri: str) -> Any:
    os.environ.update(QUIET)
    import mlflow

    logging.getLogger("mlflow").setLevel(logging.ERROR)
    return mlflow.MlflowClient(uri)


def open_database(path: Path) -> Any:
    """A client of the SQLite file. It is made under another name first, as migrations are not atomic."""
    if not path.exists():
        os.environ.update(QUIET)
        from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

        logging.getLogger("mlflow").setLevel(logging.ERROR)
        scratch = path.with_name(f"{SCRATCH_PREFIX}{uuid.uuid4().hex}")
        try:
            SqlAlchemyStore(sqlite_uri(scratch), "mlflow-artifacts:/").engine.dispose()
            path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    return open_client(sqlite_uri(path))
