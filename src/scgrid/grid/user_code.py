"""The key of a method's or a metric's code, and how that code reaches a worker."""

import base64
import io
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from scgrid.core.errors import InputError
from scgrid.core.fingerprint import FILE_MODULE, LocalSource, fingerprint
from scgrid.core.hashing import digest
from scgrid.core.object_key import object_key
from scgrid.methods.contract import Method
from scgrid.methods.plugins import OBJECT, import_source, load_reference
from scgrid.storage.store import Store


@dataclass(frozen=True)
class Code:
    key: str
    versions: dict[str, str]
    preload: tuple[str, ...]
    shipment: dict[str, Any]
    """What `unpacked` takes."""


def describe_code(store: Store, thing: Any, reference: str) -> Code:
    """Of a class, a function or an object. Source files that are not installed are copied to the store."""
    source, _, name = reference.rpartition(":")
    pickled = None
    if source == OBJECT:
        try:
            identity, modules = object_key(thing)
            pickled = base64.b64encode(cloudpickle.dumps(thing)).decode()
        except Exception as error:
            raise InputError(f"{name} cannot be sent to a worker ({error}). Define it in a file.") from None
    elif source:
        # The module that the reference names decides too: it may configure an estimator that a library defines.
        identity, modules = name, {import_source(source).__name__}
    else:
        identity, modules, reference = name, {thing.__module__}, f"{thing.__module__}:{thing.__name__}"
    libraries = tuple(sorted(name for name in modules & set(sys.modules) if name.startswith(("scgrid.", "sklearn."))))
    follow = source != OBJECT and isinstance(thing, type) and issubclass(thing, Method)
    prints = [fingerprint(module, follow=follow) for module in sorted(modules)]
    files = {file.name: file for found in prints for file in found.local_sources}
    shipment: dict[str, Any] = {"reference": reference, "pickle": pickled}
    if files:
        _refuse_shadowed_siblings(source, files)
        shipment |= {"files": {str(f.path): f.key for f in files.values()}, "archive": _archive(store, files)}
    versions = {name: version for found in prints for name, version in found.versions.items()}
    # Only libraries are preloaded: a user's module may start threads or hang as it loads.
    return Code(digest(identity, sorted(found.key for found in prints)), versions, libraries, shipment)


def _refuse_shadowed_siblings(source: str, files: dict[str, LocalSource]) -> None:
    for name, file in files.items() if source.endswith(".py") else ():
        sibling = Path(source).parent / name
        if sibling.exists() and not sibling.samefile(file.path):
            raise InputError(f"{source} would import {file.path} in place of {sibling}. Rename one of them.")


def _archive(store: Store, files: dict[str, LocalSource]) -> str:
    name = f"store/code/{digest({name: file.key for name, file in files.items()})}.zip"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for file in files.values():
            archive.writestr(file.path.name if file.name.startswith(FILE_MODULE) else file.name, file.path.read_bytes())
    store.folder.write(name, buffer.getvalue())
    return name


@contextmanager
def unpacked(store: Store, shipment: dict[str, Any]) -> Iterator[Any]:
    """The thing again: from the user's own files if this node has them unchanged, else from the store's copy."""
    originals = ((Path(path), key) for path, key in shipment.get("files", {}).items())
    if all(path.is_file() and digest(path.read_bytes()) == key for path, key in originals):
        yield _load(shipment, shipment["reference"])
        return
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(store.folder.read(shipment["archive"]))).extractall(folder)
        source, _, name = shipment["reference"].rpartition(":")
        if source.endswith(".py"):
            # Moved aside, so that a file called `random.py` shadows nothing.
            source = str(Path(folder, Path(source).name).rename(Path(folder, f"{FILE_MODULE}.py")))
        sys.path.insert(0, folder)
        yield _load(shipment, f"{source}:{name}")


def _load(shipment: dict[str, Any], reference: str) -> Any:
    return cloudpickle.loads(base64.b64decode(shipment["pickle"])) if shipment["pickle"] else load_reference(reference)
