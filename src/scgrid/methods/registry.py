"""From the name that a user writes to a method's class."""

from functools import cache
from importlib.util import find_spec
from typing import Any

from scgrid.core.discovery import class_in, public_modules
from scgrid.core.errors import InputError, unknown
from scgrid.core.types import TaskKind
from scgrid.methods.contract import Method
from scgrid.methods.plugins import load_plugin

_PACKAGES: dict[TaskKind, str] = {
    "classify": "scgrid.methods.classify",
    "integrate": "scgrid.methods.correct",
}


def method_names(task: TaskKind) -> list[str]:
    """The registered methods of a task, installed or not."""
    return list(public_modules(_PACKAGES[task]))


@cache
def _registered(name: str, task: TaskKind) -> type[Method] | None:
    module = public_modules(_PACKAGES[task]).get(name)
    return class_in(module, Method) if module else None


def find_method(reference: str, task: TaskKind) -> type[Method]:
    """A registered name, `package.module:Class` or `path/file.py:Class`."""
    found = load_plugin(reference) if ":" in reference else _registered(reference, task)
    if found is not None and found.task == task:
        return found
    other: TaskKind = "integrate" if task == "classify" else "classify"
    if found is not None or reference in method_names(other):
        raise InputError(f"{reference!r} is a method of the task {other!r}, and this experiment's is {task!r}.")
    raise InputError(unknown("method", reference, method_names(task)))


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
    values = {name: getattr(method, name, None) for name in sorted(names - {"paper", "wrapped"})}
    plain = {name: value for name, value in values.items() if isinstance(value, str | int | tuple | None)}
    return plain | {"description": (method.__doc__ or "").partition("\n")[0]}
