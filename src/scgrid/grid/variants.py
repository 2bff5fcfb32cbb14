"""From the methods that a config lists to one configured method for each point of their settings' grid."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, get_args

from scgrid.core.errors import InputError
from scgrid.core.hashing import canonical
from scgrid.core.types import TaskKind
from scgrid.methods.contract import Method
from scgrid.methods.normalisation import Normalisation
from scgrid.methods.plugins import name_and_reference
from scgrid.methods.registry import find_method, method_names, reference_of

MOST_VARIANTS = 100_000


@dataclass(frozen=True)
class Variant:
    name: str
    reference: str
    """What `find_method` takes."""
    method: Method
    only_if_quick: bool = False
    """The user named no methods, so it runs only if its estimate is small."""


def expand_methods(
    listed: Collection[Any] | None, task: TaskKind, *, shared: dict[str, Any], paper: bool, folder: Path
) -> list[Variant]:
    """A method's own settings win over the `shared` ones, and those over the preset."""
    variants: dict[tuple[str, str], Variant] = {}
    for written, own in _named(listed, task):
        name, reference = name_and_reference(written, folder)
        kind = find_method(reference if isinstance(written, str) else written, task)
        if listed is None and not kind.by_default:
            continue
        reference = reference_of(reference, task)
        for point in _points(name, shared | own):
            if "normalisation" not in own and _has_fixed_input(kind, point.get("normalisation")):
                del point["normalisation"]
            method = kind.parse((kind.paper if paper else {}) | point, where=f"Method {name}", folder=folder)
            variant = Variant(name, reference, method, only_if_quick=listed is None)
            first = variants.setdefault((name, canonical(method.shown_settings())), variant)
            if _identity(first) != _identity(variant):
                raise InputError(f"Two different methods or files go by the name {name}. Rename one.")
    return list(variants.values())


def _identity(variant: Variant) -> tuple[Any, ...]:
    return variant.reference, id(code_of(variant.method)), variant.method.model_dump()


def code_of(method: Method) -> Any:
    """The class, or the user's estimator that it wraps."""
    return getattr(type(method), "wrapped", type(method))


def _named(listed: Collection[Any] | None, task: TaskKind) -> Iterator[tuple[Any, dict[str, Any]]]:
    for item in ["all"] if listed is None else listed:
        for name, settings in item.items() if isinstance(item, dict) else [(item, None)]:
            if isinstance(name, int | float | list | None) or not isinstance(settings, dict | None):
                raise InputError(f"Write a method as `name` or `name: {{setting: value}}`, not as {item!r:.80}.")
            if isinstance(name, Method):
                settings = {field: [getattr(name, field)] for field in name.model_fields_set} | (settings or {})
            for one in _every_method(task) if name == "all" else [name]:
                yield one, settings or {}


def _every_method(task: TaskKind) -> list[str]:
    """All but those that cannot run without a setting from the user."""
    fields = {name: find_method(name, task).model_fields.values() for name in method_names(task)}
    return [name for name in fields if not any(field.is_required() for field in fields[name])]


def _points(name: str, settings: dict[str, Any]) -> Iterator[dict[str, Any]]:
    axes = [value if isinstance(value, list) else [value] for value in settings.values()]
    if not 0 < (count := math.prod(map(len, axes))) <= MOST_VARIANTS:
        raise InputError(f"The settings of {name} give {count:,} combinations; 1 to {MOST_VARIANTS:,} are allowed.")
    return (dict(zip(settings, values, strict=True)) for values in product(*axes))


def _has_fixed_input(kind: type[Method], wanted: Any) -> bool:
    """Whether the method narrows its normalisation to others, so that the experiment's does not apply."""
    allowed = get_args(kind.model_fields["normalisation"].annotation)
    return wanted in get_args(Normalisation) and wanted not in allowed
