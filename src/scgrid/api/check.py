"""The conformance suite for a method as a user names it."""

from dataclasses import replace
from typing import Any, get_args

from scgrid.core.errors import InputError, unknown
from scgrid.core.types import TaskKind
from scgrid.grid.yaml_file import parse_settings
from scgrid.methods.conformance import CheckResult, check_method
from scgrid.methods.contract import Method
from scgrid.methods.plugins import load_reference
from scgrid.methods.registry import as_method, find_method, method_names, missing_package


def check(method: Any, settings: dict[str, Any] | str | None = None) -> list[CheckResult]:
    """Run the conformance suite on a method's name, reference, class or instance, or a scikit-learn classifier.

    `settings` may be YAML text. A name that both tasks have is checked as each.
    """
    values = parse_settings(settings)
    if isinstance(method, str) and ":" in method:
        method = load_reference(method)
    if isinstance(method, Method):
        values = method.model_dump(exclude_unset=True) | values
    kinds = _named(method) if isinstance(method, str) else [as_method(method)]
    results = []
    for kind in kinds:
        if missing := missing_package(kind):
            raise InputError(f"Cannot check the method: {missing}.")
        prefix = f"{kind.task}: " if len(kinds) > 1 else ""
        results += [replace(result, check=prefix + result.check) for result in check_method(kind, values)]
    return results


def _named(name: str) -> list[type[Method]]:
    names = {task: method_names(task) for task in get_args(TaskKind)}
    if found := [find_method(name, task) for task in names if name in names[task]]:
        return found
    raise InputError(unknown("method", name, [known for listed in names.values() for known in listed]))
