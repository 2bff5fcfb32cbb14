"""Finding a user's own class or function by import path, file or entry point."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from scgrid.core.errors import InputError, unknown
from scgrid.core.fingerprint import FILE_MODULE
from scgrid.core.hashing import digest

OBJECT = "<object>"
"""The source in the reference of something that was passed as a Python object."""


@cache
def installed(group: str) -> dict[str, str]:
    """The references that installed packages offer in the entry-point group `scgrid.<group>`."""
    return {point.name: f"{point.module}:{point.attr}" for point in entry_points(group=f"scgrid.{group}")}


def name_and_reference(written: Any, folder: Path) -> tuple[str, str]:
    """What results call it, and what finds it again. A file's path starts from `folder`."""
    if not isinstance(written, str):
        name = getattr(written, "__name__", type(written).__name__)
        return name, f"{OBJECT}:{name}"
    source, _, name = written.rpartition(":")
    if not source.endswith(".py"):
        return written, written
    path = (folder / Path(source).expanduser()).absolute()
    return f"{path.name}:{name}", f"{path}:{name}"


def load_reference(reference: str) -> Any:
    """From `package.module:name` or `path/file.py:name`."""
    source, _, name = reference.rpartition(":")
    if source == OBJECT:
        raise InputError(f"{name} was given as a Python object, which is not kept. Pass it again.")
    try:
        module = import_source(source)
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot load {reference!r}: {type(error).__name__}: {error}") from None
    if not hasattr(module, name):
        raise InputError(f"{source}: {unknown('name', name, (k for k, v in vars(module).items() if callable(v)))}")
    return getattr(module, name)


def import_source(source: str) -> ModuleType:
    with _without_bytecode():
        return _import_file(Path(source)) if source.endswith(".py") else _import_module(source)


@contextmanager
def _without_bytecode() -> Iterator[None]:
    """Python's bytecode cache misses an edit of the same length within one second."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before


def _search_last(folder: Path) -> None:
    """Last, so that a user's `metrics.py` or `random.py` shadows no installed module."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _import_module(name: str) -> ModuleType:
    _search_last(Path.cwd())
    return import_module(name)


def _import_file(path: Path) -> ModuleType:
    name = FILE_MODULE + digest(str(path), path.read_bytes())
    if name not in sys.modules:
        _search_last(path.parent)
        spec = spec_from_file_location(name, path)
        assert spec and spec.loader
        module = sys.modules[name] = module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
