"""Adds users' metric functions to the entries of a case."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, ValidationInfo

from scgrid.core.errors import InputError, unknown
from scgrid.core.settings import resolve_path
from scgrid.grid.builder import PlanBuilder
from scgrid.grid.splits import POOLED, Case
from scgrid.methods.plugins import installed, load_reference, name_and_reference

CLASSIFICATION, INTEGRATION = (f"{__package__}.{name}" for name in ("classification", "integration"))


class UserMetric(NamedTuple):
    name: str
    reference: str
    function: Any


def _find_metrics(listed: Any, info: ValidationInfo) -> list[UserMetric]:
    metrics = []
    for written in listed if isinstance(listed, list | tuple) else [listed]:
        name, reference = name_and_reference(written, resolve_path(Path(), info))
        if ":" not in reference:
            if name not in installed("metrics"):
                raise InputError(f"{unknown('metric', name, installed('metrics'))} Write yours as file.py:function.")
            reference = installed("metrics")[name]
        function = load_reference(reference) if isinstance(written, str) else written
        if not callable(function):
            raise InputError(f"The metric {name} is not a function.")
        # The prefix keeps a user's `accuracy` from replacing scgrid's.
        metrics.append(UserMetric(f"user_{name.rpartition(':')[2]}", reference, function))
    if len({metric.name for metric in metrics}) < len(metrics):
        raise InputError("Two metrics have one name. Rename one.")
    return metrics


UserMetrics = Annotated[tuple[UserMetric, ...], BeforeValidator(_find_metrics)]


def plan_user_metrics(builder: PlanBuilder, case: Case, metrics: Sequence[UserMetric]) -> None:
    """For the entries of the case that was planned last."""
    if not metrics:
        return
    info = builder.cases[-1]
    cells = case.splits[0].train.save(builder.store)
    for entry in (entry for entry in builder.entries if entry.case_key == info.key):
        for part in entry.parts[-1:] if info.task == "integrate" else entry.parts:
            if info.task == "integrate":
                module, arguments, inputs = INTEGRATION, {"cells": cells}, (part.costs + part.scores)[:1]
            else:
                splits = entry.parts[:-1] if part.split == POOLED else [part]
                module, arguments, inputs = CLASSIFICATION, {}, [split.scores[0] for split in splits]
            for name, reference, function in metrics:
                title = f"{name} of {entry.method} on {entry.dataset}, split {part.split}"
                named = arguments | {"name": name}
                part.scores.append(
                    builder.add_task(module, title, named, inputs=inputs, function=(function, reference))
                )
