"""The config and the tool names of the Snakemake workflow of Abdelaal et al."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt, PositiveInt

from scgrid.core.errors import InputError
from scgrid.core.settings import OneOrMore, Settings
from scgrid.storage.ingest import short_name

TOOLS: dict[str, tuple[str, dict[str, Any]]] = {
    "kNN9": ("knn", {"k": 9}),
    "kNN50": ("knn", {"k": 50}),
    "scmapcell": ("scmap_cell", {}),
    "scmapcluster": ("scmap_cluster", {}),
    "DigitalCellSorter": ("digital_cell_sorter", {}),
    "DigitalCellSorter_DE": ("digital_cell_sorter", {}),
    "SCINA_DE": ("scina", {}),
    "Garnett_DE": ("garnett", {}),
    "Garnett_CV": ("garnett", {}),
    "Garnett_Pretrained": ("garnett", {}),
} | {
    tool: (tool.lower(), {})
    for tool in (
        *("SVM", "SVM_rejection", "LDA", "LDA_rejection", "NMC", "RF", "SingleR", "CHETAH", "scPred", "scID"),
        *("singleCellNet", "CaSTLe", "ACTINN", "LAmbDA", "scVI", "Cell_BLAST", "SCINA", "Moana"),
    )
}
"""Each tool's method and settings."""
_FILE_OF = {"Garnett_CV": ("markers", "markers"), "Garnett_Pretrained": ("classifier", "model")}
"""The workflow's name for a tool's file, and the method's."""


class _Workflow(Settings):
    output_dir: str | None = None
    datafile: str
    labfile: str
    column: PositiveInt = 1
    number_of_features: NonNegativeInt = 0
    tools_to_run: Annotated[tuple[str, ...], OneOrMore, Field(min_length=1)]
    Garnett_CV: dict[str, str] | None = None
    Garnett_Pretrained: dict[str, str] | None = None
    feature_ranking: str | None = None
    # Garnett needed these to convert gene names; here the data's own are used.
    genes: Any = None
    human: Any = None


def is_workflow(values: dict[str, Any]) -> bool:
    return "datasets" not in values and bool({"datafile", "tools_to_run"} & values.keys())


def from_workflow(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The same experiment as a scgrid config."""
    workflow = _Workflow.parse(values, where="Config")
    if workflow.feature_ranking and workflow.number_of_features and "dropout" not in workflow.feature_ranking:
        raise InputError(
            "scgrid ranks genes by dropout on each training fold. Remove `feature_ranking` to accept that."
        )
    dataset = {
        "path": _found(workflow.datafile, folder),
        "labels": _found(workflow.labfile, folder),
        "label_number": workflow.column,
        "rows": "cells",
    }
    experiment: dict[str, Any] = {
        "design": {"cross_validation": {"folds": 5}},
        "filters": {"min_population": 11},
        "methods": [_with_file(tool, workflow, folder) for tool in workflow.tools_to_run],
    }
    if workflow.number_of_features:
        experiment |= {"genes": workflow.number_of_features, "gene_ranking": "dropout"}
    name = short_name(workflow.datafile)
    return {"preset": "paper", "datasets": {name: dataset}, "experiments": {"classify": experiment}}


def tool_as_method(written: Any) -> Any:
    """A tool's name as a method; anything else as it is."""
    if not isinstance(written, str) or written not in TOOLS:
        return written
    if written in _FILE_OF:
        raise InputError(f"{written} needs a file. In a config, write `garnett: {{{_FILE_OF[written][1]}: FILE}}`.")
    method, settings = TOOLS[written]
    return {method: settings}


def tool_name(method: str, settings: dict[str, Any]) -> str:
    if method == "knn":
        return f"kNN{settings['k']}"
    if method == "garnett":
        return next((tool for tool, (_, own) in _FILE_OF.items() if settings.get(own)), "Garnett_DE")
    names = [tool for tool, (own, _) in TOOLS.items() if own == method]
    return min(names, key=lambda tool: tool.endswith("_DE") == bool(settings.get("markers")), default=method)


def _with_file(tool: str, workflow: _Workflow, folder: Path) -> Any:
    if tool not in _FILE_OF:
        return tool
    theirs, ours = _FILE_OF[tool]
    if not (file := (getattr(workflow, tool) or {}).get(theirs)):
        raise InputError(f"Config: the tool {tool} needs `{tool}: {{{theirs}: FILE}}`.")
    return {TOOLS[tool][0]: {ours: _found(file, folder)}}


def _found(name: str, folder: Path) -> str:
    """Snakemake starts paths from where it is run, and scgrid from the config's folder."""
    return str(Path(name).absolute()) if Path(name).exists() and not (folder / name).exists() else name
