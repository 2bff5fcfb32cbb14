"""The mirror as a SQLite file. It is only ever opened on a local disk; elsewhere a copy is worked on."""

import atexit
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from scgrid.core.errors import InputError
from scgrid.grid.tracking.client import DATABASE, open_database
from scgrid.grid.tracking.receipt import is_current
from scgrid.grid.tracking.sync import Sync
from scgrid.storage.disks import is_on_network, local_temporary_folder
from scgrid.storage.folder import FolderInUse
from scgrid.storage.store import Store


def refuse_network_database(uri: str | None) -> None:
    if uri and uri.startswith("sqlite") and is_on_network(Path(unquote(uri.partition(":///")[2]))):
        raise InputError(f"{uri} is on a network file system, where SQLite files get damaged. Use an MLflow server.")


def database_in_place(store: Store) -> Path | None:
    """The folder's own file, if SQLite may open it there."""
    folder = store.folder.path
    return folder / DATABASE if folder and not is_on_network(folder) else None


def working_copy(store: Store, scratch: Path) -> Path:
    with suppress(FileNotFoundError):
        (scratch / DATABASE).write_bytes(store.folder.read(DATABASE))
    return scratch / DATABASE


def local_database(store: Store) -> Path:
    """A SQLite file with the folder's finished runs, brought up to date or rebuilt.

    It is the folder's own where that is on a local disk and writable, else a copy that is removed at exit.
    """
    if path := database_in_place(store):
        try:
            with store.folder.locked():
                return _caught_up(store, path)
        except FolderInUse:
            if path.exists():  # the driver keeps it up to date
                return path
        except OSError:
            pass  # read-only
    scratch = tempfile.mkdtemp(prefix="scgrid-", dir=local_temporary_folder())
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    return _caught_up(store, working_copy(store, Path(scratch)))


def _caught_up(store: Store, path: Path) -> Path:
    sync = Sync(store, lambda: open_database(path), ())
    if not is_current(store, None):
        sync.finish()
    return path
