"""Finds methods, designs and commands by their file names, so that adding one edits no list."""

import pkgutil
from importlib import import_module
from typing import TypeVar

T = TypeVar("T")


def public_modules(package: str) -> dict[str, str]:
    """Name to import path, without importing any. A trailing underscore escapes a Python keyword."""
    found = pkgutil.iter_modules(import_module(package).__path__)
    return {m.name.rstrip("_"): f"{package}.{m.name}" for m in found if not m.name.startswith("_")}


def class_in(module: str, base: type[T]) -> type[T]:
    """The one subclass of `base` that the module defines."""
    members = vars(import_module(module)).values()
    (found,) = (m for m in members if isinstance(m, type) and issubclass(m, base) and m.__module__ == module)
    return found
