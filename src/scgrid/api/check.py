"""The conformance suite for a method as a user names it."""

from typing import get_args

import yaml

from scgrid.core.errors import InputError, unknown
from scgrid.core.types import TaskKind
from scgrid.methods.conformance import CheckResult, check_method
from scgrid.methods.contract import Method
from scgrid.methods.plugins import load_plugin
from scgrid.methods.registry import find_method, method_names, missing_package


def check(reference: str, settings: str = "{}") -> list[CheckResult]:
    """`settings` is a YAML mapping. A name that both tasks have is checked as each."""
    try:
        values = yaml.safe_load(settings)
    except yaml.YAMLError:
        values = None
    if not isinstance(values, dict):
        raise InputError(f"Write the settings as '{{name: value, ...}}', not as {settings!r:.80}.")
    kinds = _methods_named(reference)
    results = []
    for kind in kinds:
        if missing := missing_package(kind):
            raise InputError(f"Cannot check {reference}: {missing}.")
        prefix = f"{kind.task}: " if len(kinds) > 1 else ""
        results += [CheckResult(prefix + one.check, one.status, one.detail) for one in check_method(kind, values)]
    return results


def _methods_named(reference: str) -> list[type[Method]]:
    if ":" in reference:
        return [load_plugin(reference)]
    names = {task: method_names(task) for task in get_args(TaskKind)}
    if found := [find_method(reference, task) for task in names if reference in names[task]]:
        return found
    raise InputError(unknown("method", reference, [name for listed in names.values() for name in listed]))
