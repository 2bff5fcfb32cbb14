"""The registered methods as plain data."""

from typing import Any, get_args

from pydantic_core import to_jsonable_python

from scgrid.core.types import TaskKind
from scgrid.methods.registry import find_method, method_names, missing_package, traits


def catalogue() -> list[dict[str, Any]]:
    """Each method's name, declarations, default settings, and what must be installed for it."""
    listed = []
    for task in get_args(TaskKind):
        for name in method_names(task):
            method = find_method(name, task)
            defaults = {
                key: None if field.is_required() else field.default for key, field in method.model_fields.items()
            }
            details = {"settings": defaults, "paper": method.paper, "missing": missing_package(method)}
            listed.append({"name": name} | traits(method) | details)
    return list(to_jsonable_python(listed))
