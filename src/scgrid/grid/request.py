"""From what a user passes, a config or one data set with flags, to a validated config."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scgrid.core.errors import InputError, listing, unknown
from scgrid.grid.config import Config, parse_config
from scgrid.grid.options import RunOptions
from scgrid.grid.snakemake import from_workflow, is_workflow
from scgrid.grid.yaml_file import read_yaml
from scgrid.storage.ingest import short_name
from scgrid.storage.source import DatasetConfig

_WHOLE_GRID = (*RunOptions.model_fields, "preset", "seed")
_EXPERIMENT = ("task", "methods", "folds", "fold_column")
_FILTERS = ("label_map", "drop_labels")


def build_config(source: Any, flags: dict[str, Any]) -> Config:
    """`source` is a config's path or mapping, a data file's path, a list of those, or an AnnData.

    Flags that are None are unset.
    """
    known = (*_WHOLE_GRID, *_EXPERIMENT, *_FILTERS, *DatasetConfig.model_fields)
    for name in flags:
        if name not in known:
            raise InputError(unknown("option", name, known))
    flags = {name: value for name, value in flags.items() if value is not None}
    overrides = {name: flags.pop(name) for name in _WHOLE_GRID if name in flags}
    if not (_is_yaml(source) or isinstance(source, Mapping)):
        return parse_config(_one_line_config(source, flags) | overrides, Path())
    if flags:
        raise InputError(f"{listing(flags)} cannot be given beside a config. Set them in the config.")
    values, folder = (read_yaml(Path(source)), Path(source).parent) if _is_yaml(source) else (dict(source), Path())
    return parse_config((from_workflow(values, folder) if is_workflow(values) else values) | overrides, folder)


def result_folder_of(source: Any) -> str:
    """Where results go without `--out`: only the first study's config names a folder."""
    values = read_yaml(Path(source)) if _is_yaml(source) else {}
    if not (is_workflow(values) and values.get("output_dir")):
        raise InputError("Name a folder for the results with --out.")
    return str(Path(source).parent / Path(str(values["output_dir"])).expanduser())


def _is_yaml(source: Any) -> bool:
    return isinstance(source, str | Path) and Path(source).suffix.lower() in (".yaml", ".yml")


def _one_line_config(source: Any, flags: dict[str, Any]) -> dict[str, Any]:
    for name in ("methods", "drop_labels"):
        if isinstance(flags.get(name), str):
            flags[name] = [word.strip() for word in flags[name].split(",") if word.strip()]
    task, methods, folds, fold_column = (flags.pop(name, None) for name in _EXPERIMENT)
    filters = {name: flags.pop(name) for name in _FILTERS if name in flags}
    task = task or "classify"
    if isinstance(source, str | Path):
        name, dataset = short_name(source), dict[str, Any](path=source)
    elif isinstance(source, list | tuple):
        if any(map(_is_yaml, source)):
            raise InputError(f"Give one config or some data files, not {listing(source)}.")
        name, dataset = "data", {"path": source}
    else:
        name, dataset = "data", {"anndata": source}
    experiment = {"design": _design(task, folds, fold_column), "methods": methods, "filters": filters}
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
