"""Seurat and SingleCellExperiment objects and plain matrices in `.rds` and `.rda` files, without R."""

import warnings
from collections import defaultdict
from contextlib import ExitStack

import numpy as np
import pandas as pd
from rdata.parser import RObjectType

from scgrid.core.errors import InputError, listing
from scgrid.core.types import Array
from scgrid.storage.readers import arrays, r_stream
from scgrid.storage.readers.contents import PlainTable, Slot, Source, Values, unnamed
from scgrid.storage.readers.files import File
from scgrid.storage.readers.r_values import RValue, named

_Layer = tuple[RValue, list[str], list[str]]
"""A matrix with the names of its genes and of its cells."""


def read(file: File, stack: ExitStack) -> Source | PlainTable:
    try:
        with warnings.catch_warnings(action="ignore"), file.open() as stream:
            top = RValue(r_stream.parse(stream))
    except NotImplementedError as error:
        raise InputError(f"it holds what only R can read ({error}). Save it as h5ad.") from None
    objects = top.items() if top.type == RObjectType.LIST else {file.name: top}
    usable = {name: one for name, one in objects.items() if one["colData"] or one["meta.data"]}
    usable = usable or {name: one for name, one in objects.items() if one.columns_as_rows()}
    if len(usable) != 1:
        found = listing(f"{name} ({one.kind})" for name, one in objects.items())
        raise InputError(f"it must hold one Seurat object, SingleCellExperiment or matrix, and holds {found}.")
    (one,) = usable.values()
    if one["colData"]:
        return _experiment(one)
    if one["meta.data"]:
        return _seurat(one, stack)
    values = one.columns_as_rows()
    assert values
    genes, cells = one.dimension_names()
    table = named(unnamed(values.shape[0]), cells), named(unnamed(values.shape[1]), genes)
    return PlainTable(*table, values, is_transposed=True)


def _experiment(experiment: RValue) -> Source:
    held = experiment["assays"]
    # Before Bioconductor 3.10 the assays were a field of a reference class.
    fields = held[".xData"].items()
    assays = (held["data"] or fields.get(".->data") or fields["data"])["listData"].items()
    ranges = experiment["rowRanges"]
    own_names = (experiment["NAMES"] or ranges["partitioning"]["NAMES"] or ranges["ranges"]["NAMES"]).texts()
    cells = experiment["colData"].frame(int(experiment["colData"]["nrows"].numbers()[0]))
    slots = {}
    for name, assay in assays.items():
        if values := assay.columns_as_rows():
            genes = (ranges or experiment)["elementMetadata"].frame(values.shape[1])
            slots[name] = Slot(named(genes, own_names or assay.dimension_names()[0]), values)
    return _source(cells, slots, assays)


def _seurat(seurat: RValue, stack: ExitStack) -> Source:
    annotations = seurat["meta.data"]
    cells = annotations.frame(len(annotations["row.names"].texts()))
    identities = seurat["active.ident"] or seurat["ident"]
    if identities["names"].texts() == cells.index.tolist() and "ident" not in cells:
        column = identities.column()
        if not any(np.array_equal(column, cells[name].to_numpy(object)) for name in cells):
            cells["ident"] = column
    assays = seurat["assays"].items() or {"RNA": seurat}  # Seurat 2 has no assays
    main = "RNA" if "RNA" in assays else next(iter(seurat["active.assay"].texts()), None)
    slots, matrices = {}, {}
    for assay_name, assay in assays.items():
        for layer_name, layers in _layers(assay).items():
            name = layer_name if assay_name == main else f"{assay_name}/{layer_name}"
            matrices[name] = layers[0][0]
            if slot := _joined(layers, assay, cells.index, stack):
                slots[name] = Slot(*slot, automatic=assay_name == main)
    return _source(cells, slots, matrices)


def _layers(assay: RValue) -> dict[str, list[_Layer]]:
    """Seurat 5 splits a layer by sample, as `counts.1`, `counts.2`, and keeps the names apart."""
    if not assay["layers"]:
        present = (name for name in ("counts", "raw.data", "data") if assay[name])
        return {name: [(assay[name], *assay[name].dimension_names())] for name in present}  # type: ignore[list-item]
    layers = defaultdict(list)
    for name, matrix in assay["layers"].items().items():
        if not name.startswith("scale.data"):
            family = name.partition(".")[0] if name.startswith(("counts.", "data.")) else name
            layers[family].append((matrix, _members(assay["features"], name), _members(assay["cells"], name)))
    return {family: _unsplit(parts) for family, parts in layers.items()}


def _unsplit(parts: list[_Layer]) -> list[_Layer]:
    """A joined layer kept beside its parts must not be added to them."""
    cells = [cell for _, _, own in parts for cell in own]
    return parts if len(set(cells)) == len(cells) else [max(parts, key=lambda part: len(part[2]))]


def _members(membership: RValue, layer: str) -> list[str]:
    names, layers = membership.dimension_names()
    is_member = membership.numbers().reshape(len(layers), len(names))[layers.index(layer)]
    return [name for name, member in zip(names, is_member, strict=True) if member]


def _joined(
    layers: list[_Layer], assay: RValue, cells: pd.Index, stack: ExitStack
) -> tuple[pd.DataFrame, Values] | None:
    """The layers as one matrix, in the order of the object's cells."""
    genes = pd.Index(layers[0][1] if len(layers) == 1 else list(dict.fromkeys(g for one in layers for g in one[1])))
    parts: list[tuple[Values, Array, Array]] = []
    for matrix, own_genes, own_cells in layers:
        values = matrix.columns_as_rows()
        if not values or not all(values.shape):
            return None
        rows = np.arange(len(cells)) if own_cells == cells.tolist() else cells.get_indexer(own_cells)
        parts.append((values, rows, np.arange(len(genes)) if len(layers) == 1 else genes.get_indexer(own_genes)))
    all_genes = assay["features"].dimension_names()[0] or assay["meta.features"]["row.names"].texts()
    facts = assay["meta.features"] or (assay["meta.data"] if assay["layers"] else RValue(None))
    table = named(facts.frame(len(all_genes)), all_genes)
    table = table.reindex(genes) if table.index.is_unique else pd.DataFrame(index=genes)
    return table, arrays.assembled(parts, (len(cells), len(genes)), stack)


def _source(cells: pd.DataFrame, slots: dict[str, Slot], matrices: dict[str, RValue]) -> Source:
    if not slots:
        kinds = listing(f"{name} ({matrix.kind})" for name, matrix in matrices.items()) or "none"
        raise InputError(f"it holds no matrix that can be read without R. Its matrices are: {kinds}.")
    return Source(cells, slots)
