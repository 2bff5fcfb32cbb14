"""A whole grid as the user wrote it, validated."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from scgrid.core.discovery import class_in, public_modules
from scgrid.core.errors import InputError, unknown
from scgrid.grid.builder import MOST_TASKS
from scgrid.grid.classification.experiment import ClassificationExperiment
from scgrid.grid.design import Design
from scgrid.grid.experiment import Experiment
from scgrid.grid.integration.experiment import IntegrationExperiment
from scgrid.grid.options import RunOptions
from scgrid.grid.snakemake import tool_as_method
from scgrid.grid.variants import Variant, expand_methods
from scgrid.methods.contract import Seed
from scgrid.storage.source import DatasetConfig

_STUDIES: dict[str, type[Experiment]] = {
    "classify": ClassificationExperiment,
    "integrate": IntegrationExperiment,
}


class _Outline(RunOptions):
    datasets: dict[str, DatasetConfig] = Field(min_length=1)
    experiments: dict[str, dict[Any, Any]] = Field(min_length=1)
    preset: Literal["paper"] | None = None
    seed: Seed = 0


@dataclass(frozen=True)
class Config:
    datasets: dict[str, DatasetConfig]
    experiments: dict[str, Experiment]
    variants: dict[str, list[Variant]]
    """Each experiment's configured methods."""
    options: RunOptions
    seed: int


def parse_config(values: dict[str, Any], folder: Path) -> Config:
    """Relative paths start from `folder`."""
    outline = _Outline.parse(values, where="Config", folder=folder)
    experiments = {}
    for name, fields in outline.experiments.items():
        design = parse_design(fields.get("design") or "automatic", folder)
        defaults = {"datasets": list(outline.datasets), "preset": outline.preset, "seed": outline.seed}
        fields = defaults | {key: value for key, value in fields.items() if value is not None} | {"design": design}
        experiment = _STUDIES[design.task].parse(fields, where=f"Experiment {name!r}", folder=folder)
        for dataset in experiment.datasets:
            if dataset not in outline.datasets:
                raise InputError(f"Experiment {name!r}: {unknown('data set', dataset, outline.datasets)}")
        experiments[name] = experiment
    refuse_too_many_tasks(sum(map(_fewest_tasks, experiments.values())))
    variants = {
        name: expand_methods(
            experiment.methods and [tool_as_method(written) for written in experiment.methods],
            experiment.design.task,
            shared=experiment.shared_axes(),
            paper=experiment.preset == "paper",
            folder=folder,
        )
        for name, experiment in experiments.items()
    }
    return Config(outline.datasets, experiments, variants, outline, outline.seed)


def refuse_too_many_tasks(count: int) -> None:
    if count > MOST_TASKS:
        raise InputError(f"The grid has {count:,} tasks or more, and {MOST_TASKS:,} is the limit. Split it into runs.")


def _fewest_tasks(experiment: Experiment) -> int:
    """Counted from the config alone, before any point of the grid is made: a fit and a score for each split."""
    points = 0
    for written in experiment.methods or [None]:
        for own in written.values() if isinstance(written, dict) else [None]:
            settings = experiment.shared_axes() | (own if isinstance(own, dict) else {})
            points += math.prod(len(value) for value in settings.values() if isinstance(value, list))
    is_one_case = experiment.pool or experiment.design.compares_datasets
    cases = (1 if is_one_case else len(set(experiment.datasets))) * len(experiment.levels or [None])
    folds = getattr(experiment.design, "folds", None)
    return 2 * points * cases * (folds if isinstance(folds, int) else 1)


def parse_design(written: Any, folder: Path) -> Design:
    """From `name` or `{name: settings}`."""
    is_mapping = isinstance(written, dict) and len(written) == 1
    name, settings = next(iter(written.items())) if is_mapping else (written, None)
    modules = public_modules("scgrid.grid.designs")
    if not isinstance(name, str) or name not in modules:
        raise InputError(unknown("design", name, modules))
    kind = class_in(modules[name], Design)  # type: ignore[type-abstract]
    return kind.parse(settings or {}, where=f"Design {name}", folder=folder)
