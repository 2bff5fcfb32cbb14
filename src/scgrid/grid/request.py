"""From what a user passes, a config or one data set with flags, to a validated config."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scgrid.core.errors import InputError, listing, unknown
from scgrid.grid.config import Config, parse_config, read_yaml
from scgrid.grid.options import RunOptions
from scgrid.storage.source import DatasetConfig

_WHOLE_GRID = (*RunOptions.model_fields, "preset", "seed")
_EXPERIMENT = ("task", "methods", "folds", "fold_column")


def build_config(source: Any, flags: dict[str, Any]) -> Config:
    """`source` is a config's path or mapping, a data file's path, or an AnnData. Flags that are None are unset."""
    known = (*_WHOLE_GRID, *_EXPERIMENT, *DatasetConfig.model_fields)
    for name in flags:
        if name not in known:
            raise InputError(unknown("option", name, known))
    flags = {name: value for name, value in flags.items() if value is not None}
    overrides = {name: flags.pop(name) for name in _WHOLE_GRID if name in flags}
    is_yaml = isinstance(source, str | Path) and Path(source).suffix.lower() in (".yaml", ".yml")
    if not (is_yaml or isinstance(source, Mapping)):
        return parse_config(_one_line_config(source, flags) | overrides, Path())
    if flags:
        raise InputError(f"{listing(flags)} cannot be given beside a config. Set them in the config.")
    if is_yaml:
        return parse_config(read_yaml(Path(source)) | overrides, Path(source).parent)
    return parse_config(dict(source) | overrides, Path())


def _one_line_config(source: Any, flags: dict[str, Any]) -> dict[str, Any]:
    task, methods, folds, fold_column = (flags.pop(name, None) for name in _EXPERIMENT)
    if isinstance(methods, str):
        methods = [name.strip() for name in methods.split(",") if name.strip()]
    task = task or "classify"
    if isinstance(source, str | Path):
        name, dataset = Path(Path(source).name.removesuffix(".gz")).stem, {"path": source}
    else:
        name, dataset = "data", {"anndata": source}
    experiment = {"design": _design(task, folds, fold_column), "methods": methods}
    return {"datasets": {name: dataset | flags}, "experiments": {task: experiment}}


def _design(task: str, folds: int | None, fold_column: str | None) -> Any:
    if task not in ("classify", "integrate"):
        raise InputError(unknown("task", task, ("classify", "integrate")))
    if folds is not None and fold_column is not None:
        raise InputError("Give --folds or --fold-column, not both.")
    if folds is None and fold_column is None:
        return "integration" if task == "integrate" else "automatic"
    if task == "integrate":
        raise InputError("--folds and --fold-column apply to --task classify only.")
    return {"fold_column": {"column": fold_column}} if folds is None else {"cross_validation": {"folds": folds}}
