"""A whole grid as the user wrote it, validated."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import Field

from scgrid.core.discovery import class_in, public_modules
from scgrid.core.errors import InputError, unknown
from scgrid.grid.classification.experiment import ClassificationExperiment
from scgrid.grid.designs._design import Design
from scgrid.grid.experiment import Experiment
from scgrid.grid.integration.experiment import IntegrationExperiment
from scgrid.grid.options import RunOptions
from scgrid.grid.variants import Variant, expand_methods
from scgrid.storage.source import DatasetConfig

_STUDIES: dict[str, type[Experiment]] = {
    "classify": ClassificationExperiment,
    "integrate": IntegrationExperiment,
}


class _Outline(RunOptions):
    datasets: dict[str, DatasetConfig] = Field(min_length=1)
    experiments: dict[str, dict[Any, Any]] = Field(min_length=1)
    preset: Literal["paper"] | None = None
    seed: int = Field(0, ge=0, lt=2**31)


@dataclass(frozen=True)
class Config:
    datasets: dict[str, DatasetConfig]
    experiments: dict[str, Experiment]
    variants: dict[str, list[Variant]]
    """Each experiment's configured methods."""
    options: RunOptions
    seed: int


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = yaml.safe_load(path.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold a mapping with `datasets` and `experiments`.")
    return values


def parse_config(values: dict[str, Any], folder: Path) -> Config:
    """Relative paths start from `folder`."""
    outline = _Outline.parse(values, where="Config", folder=folder)
    experiments, variants = {}, {}
    for name, fields in outline.experiments.items():
        design = parse_design(fields.get("design", "automatic"), folder)
        defaults = {"datasets": list(outline.datasets), "preset": outline.preset, "seed": outline.seed}
        fields = defaults | fields | {"design": design}
        experiment = _STUDIES[design.task].parse(fields, where=f"Experiment {name!r}", folder=folder)
        for dataset in experiment.datasets:
            if dataset not in outline.datasets:
                raise InputError(f"Experiment {name!r}: {unknown('data set', dataset, outline.datasets)}")
        experiments[name] = experiment
        variants[name] = expand_methods(
            experiment.methods,
            design.task,
            shared=experiment.shared_axes(),
            paper=experiment.preset == "paper",
            folder=folder,
        )
    return Config(outline.datasets, experiments, variants, outline, outline.seed)


def parse_design(written: Any, folder: Path) -> Design:
    """From `name` or `{name: settings}`."""
    is_mapping = isinstance(written, dict) and len(written) == 1
    name, settings = next(iter(written.items())) if is_mapping else (written, None)
    modules = public_modules("scgrid.grid.designs")
    if not isinstance(name, str) or name not in modules:
        raise InputError(unknown("design", name, modules))
    kind = class_in(modules[name], Design)  # type: ignore[type-abstract]
    return kind.parse(settings or {}, where=f"Design {name}", folder=folder)
