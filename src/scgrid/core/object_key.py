"""A key of an object that has no file, such as a class typed into a notebook. Equal in every process."""

import dis
import sys
from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

from joblib.hashing import NumpyHasher
from pydantic import BaseModel

# Bookkeeping of Python, ABCs and pydantic: derived from the rest, or changing with the place of definition.
_IGNORED = (
    "_abc_",
    "__pydantic_",
    "__abstractmethods__",
    "__dict__",
    "__weakref__",
    "__firstlineno__",
    "__signature__",
    "__class_vars__",
    "__slotnames__",
    "__annotat",
    "__dataclass_",
    "__hash__",
    "_sklearn_",
)


def object_key(thing: Any) -> tuple[str, set[str]]:
    """The key of its code and values, and the modules that it refers to by name, which the key leaves out."""
    hasher = _Hasher()
    return hasher.hash(thing), hasher.modules


class _Hasher(NumpyHasher):
    def __init__(self) -> None:
        super().__init__(hash_name="sha1")
        self.fast = True  # no memo: which equal values are one object differs between processes
        self.modules: set[str] = set()
        self._open: list[int] = []

    def save(self, obj: Any) -> None:
        if id(obj) in self._open:
            super().save(f"cycle {self._open.index(id(obj))}")
            return
        self._open.append(id(obj))
        super().save(self._stand_in(obj))
        self._open.pop()

    def _stand_in(self, obj: Any) -> Any:
        if isinstance(obj, ModuleType):
            self.modules.add(obj.__name__)
            return f"module {obj.__name__}"
        if isinstance(obj, CodeType):
            self.modules.update(_imports(obj))
            return obj.co_code, obj.co_consts, obj.co_names, obj.co_varnames, obj.co_exceptiontable
        if isinstance(obj, classmethod | staticmethod):
            return type(obj).__name__, obj.__func__
        if isinstance(obj, property):
            return obj.fget, obj.fset
        if isinstance(obj, frozenset):
            return set(obj)
        if not isinstance(obj, type | FunctionType):
            return obj
        if _is_importable(obj):
            self.modules.add(obj.__module__)
            return f"{obj.__module__}.{obj.__qualname__}"
        if isinstance(obj, FunctionType):
            names = set(_names(obj.__code__))
            used = {name: obj.__globals__[name] for name in names if name in obj.__globals__}
            cells = [cell.cell_contents for cell in obj.__closure__ or ()]
            for value in [*used.values(), *cells]:
                if isinstance(value, ModuleType):
                    self.modules.update(_submodules(value.__name__, names))
            attributes = {name: value for name, value in vars(obj).items() if not name.startswith("__")}
            return obj.__code__, obj.__defaults__, obj.__kwdefaults__, cells, used, attributes
        members = {name: value for name, value in vars(obj).items() if not name.startswith(_IGNORED)}
        fields = list(obj.model_fields) if issubclass(obj, BaseModel) else None
        return obj.__name__, obj.__bases__, members, fields


def _is_importable(thing: type | FunctionType) -> bool:
    """A wrapper may carry the name of what it wraps, so the name must lead back to it."""
    found: object = sys.modules.get(thing.__module__)
    if found is None or thing.__module__ == "__main__":
        return False
    for name in thing.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is thing or (isinstance(thing, type) and "<" not in thing.__qualname__)


def _imports(code: CodeType) -> Iterator[str]:
    """What its own import statements name, modules or not."""
    module = ""
    for step in dis.get_instructions(code):
        if step.opname == "IMPORT_NAME" and (module := step.argval):
            yield module
        elif step.opname == "IMPORT_FROM" and module:
            yield f"{module}.{step.argval}"


def _submodules(package: str, names: set[str]) -> Iterator[str]:
    """Those that code with these names can reach as attributes."""
    for module in (f"{package}.{name}" for name in names):
        if module in sys.modules:
            yield module
            yield from _submodules(module, names)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
