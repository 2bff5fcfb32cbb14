"""The file that `annotate` writes: a table, or a copy of the query with further columns."""

import json
from pathlib import Path
from typing import Any

from scgrid.api.annotation import Annotation
from scgrid.core.errors import InputError
from scgrid.storage.dataset import Dataset
from scgrid.storage.source import DatasetConfig, listed
from scgrid.storage.store import Store

PREFIX = "scgrid_"


def checked_output(path: Path, inputs: list[DatasetConfig]) -> Path:
    if path.suffix.lower() not in (".csv", ".h5ad"):
        raise InputError(f"The labels are written as .csv or .h5ad, so {path} must end in one of these.")
    places = (place for one in inputs for place in (one.path, one.labels, getattr(one.anndata, "filename", None)))
    if path.exists() and any(Path(file).exists() and path.samefile(file) for place in places for file in listed(place)):
        raise InputError(f"{path} is an input, and is never changed. Choose another name for the output.")
    return path


def write_annotation(annotation: Annotation, path: Path, *, store: Store, query: Dataset, overwrite: bool) -> None:
    from scgrid.report.saving import save

    is_table = path.suffix.lower() == ".csv"
    written = annotation.cells.reset_index() if is_table else _with_columns(_as_anndata(store, query), annotation)
    save(written, path, overwrite=overwrite)


def _as_anndata(store: Store, data: Dataset) -> Any:
    """A copy of the whole input if it is an AnnData or an h5ad file, else what was read of it."""
    import anndata

    source, path = data.config.anndata, data.config.path
    if source is not None:
        return source.to_memory(copy=True)
    if isinstance(path, Path) and path.suffix.lower() == ".h5ad":
        return anndata.read_h5ad(path)
    cells, genes = store.table(data.matrix.cells_table)["cell"], store.table(data.matrix.genes_table)["gene"]
    obs, var = data.annotations.set_axis(cells.to_numpy(object)), data.gene_annotations.iloc[:, 1:]
    return anndata.AnnData(data.matrix.read(store), obs=obs, var=var.set_axis(genes.to_numpy(object)))


def _with_columns(data: Any, annotation: Annotation) -> Any:
    for name, values in annotation.cells.items():
        data.obs[f"{PREFIX}{name}"] = values.array
    record = {"method": annotation.method, "settings": json.dumps(annotation.settings), "notes": annotation.notes}
    data.uns[f"{PREFIX}annotate"] = record
    return data
