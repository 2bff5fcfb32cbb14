"""From the name that a user writes to a method's class."""

from functools import cache
from importlib.util import find_spec
from typing import Any

from scgrid.core.discovery import class_in, public_modules
from scgrid.core.errors import InputError, unknown
from scgrid.core.types import TaskKind
from scgrid.methods.contract import Method
from scgrid.methods.plugins import installed, load_reference

_PACKAGES: dict[TaskKind, str] = {
    "classify": "scgrid.methods.classify",
    "integrate": "scgrid.methods.correct",
}


_ENTRY_POINTS: dict[TaskKind, str] = {"classify": "classifiers", "integrate": "correctors"}


@cache
def _built_in(task: TaskKind) -> dict[str, str]:
    return public_modules(_PACKAGES[task])


def method_names(task: TaskKind) -> list[str]:
    """The registered methods of a task, whether or not their libraries are installed."""
    return list(_built_in(task) | installed(_ENTRY_POINTS[task]))


def reference_of(name: str, task: TaskKind) -> str:
    """The import path behind an entry point's name; anything else as it is."""
    return name if ":" in name or name in _built_in(task) else installed(_ENTRY_POINTS[task]).get(name, name)


def find_method(written: Any, task: TaskKind) -> type[Method]:
    """From a registered name, `package.module:Class`, `path/file.py:Class`, or a Python object."""
    found = None
    if not isinstance(written, str):
        found = as_method(written)
    elif ":" in (reference := reference_of(written, task)):
        found = as_method(load_reference(reference))
    elif reference in _built_in(task):
        found = class_in(_built_in(task)[reference], Method)
    if found is not None and found.task == task:
        return found
    other: TaskKind = "integrate" if task == "classify" else "classify"
    if found is not None or written in method_names(other):
        raise InputError(f"{written!r} is a method of the task {other!r}, and this experiment's is {task!r}.")
    raise InputError(unknown("method", written, method_names(task)))


def as_method(thing: Any) -> type[Method]:
    """The class of a scgrid method, or one made for a scikit-learn classifier."""
    kind = thing if isinstance(thing, type) else type(thing)
    if not issubclass(kind, Method):
        if not (hasattr(thing, "fit") and hasattr(thing, "predict")):
            raise InputError(f"{thing!r:.80} is neither a scgrid method nor a scikit-learn classifier.")
        from scgrid.methods.estimator import adapt_estimator  # scikit-learn is slow to import

        return adapt_estimator(thing)
    if kind.__abstractmethods__ or not hasattr(kind, "task"):
        raise InputError(f"{kind.__name__} must be a Classifier with `fit` or a Corrector with `correct`.")
    return kind


def missing_package(method: type[Method]) -> str | None:
    """What to install before the method can run, if anything."""
    for package in (library.partition(".")[0] for library in method.libraries):
        if find_spec(package) is None:
            remedy = f": install scgrid with the extra [{method.extra}]" if method.extra else ""
            return f"the package {package} is not installed{remedy}"
    return None


@cache
def traits(method: type[Method]) -> dict[str, Any]:
    """What the class declares, as JSON values."""
    names = {name for base in method.__mro__ for name in vars(base).get("__class_vars__", ())}
    values = {name: getattr(method, name, None) for name in sorted(names - {"paper", "wrapped", "unkeyed", "unshown"})}
    plain = {name: value for name, value in values.items() if isinstance(value, str | int | tuple | None)}
    return plain | {"description": (method.__doc__ or "").partition("\n")[0]}
