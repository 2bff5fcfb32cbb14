"""Loading a user's own method, or any scikit-learn classifier, from an import path or a file."""

import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from scgrid.core.errors import InputError, unknown
from scgrid.core.hashing import digest
from scgrid.methods.contract import Method
from scgrid.methods.estimator import adapt_estimator


def locate(reference: str, folder: Path) -> str:
    """The reference with its file's path, if it has one, made absolute from `folder`."""
    source, _, name = reference.rpartition(":")
    return f"{(folder / Path(source).expanduser()).absolute()}:{name}" if source.endswith(".py") else reference


def load_plugin(reference: str) -> type[Method]:
    source, _, name = reference.rpartition(":")
    try:
        module = _import_file(Path(source)) if source.endswith(".py") else _import_module(source)
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot load {reference!r}: {type(error).__name__}: {error}") from None
    found = getattr(module, name, None)
    if not isinstance(found, type):
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        raise InputError(f"{source}: {unknown('class', name, classes)}")
    if issubclass(found, Method):
        return found
    if not all(hasattr(found, attribute) for attribute in ("fit", "predict")):
        raise InputError(f"{reference!r} is neither a scgrid method nor a scikit-learn classifier.")
    return adapt_estimator(found)  # type: ignore[arg-type]


def _search_last(folder: Path) -> None:
    """Last, so that a user's `metrics.py` or `random.py` shadows no installed module."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _import_module(name: str) -> ModuleType:
    _search_last(Path.cwd())
    return import_module(name)


def _import_file(path: Path) -> ModuleType:
    source = path.read_bytes()
    name = f"scgrid_plugin_{digest(str(path), source)}"
    if name not in sys.modules:
        _search_last(path.parent)
        spec = spec_from_file_location(name, path)
        assert spec is not None
        module = sys.modules[name] = module_from_spec(spec)
        try:
            # From the source itself: Python's bytecode cache misses a same-length edit within one second.
            exec(compile(source, path, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
