"""From a user's files to a checked data set in the store."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from scgrid.core.errors import InputError, listing
from scgrid.core.fingerprint import fingerprint
from scgrid.core.hashing import digest
from scgrid.core.types import TaskKind
from scgrid.storage.annotations import as_text, names_index
from scgrid.storage.dataset import Dataset, StoredMatrix
from scgrid.storage.intake import Part, reading, take_in
from scgrid.storage.labels import LabelTable
from scgrid.storage.readers import formats
from scgrid.storage.readers.contents import PlainTable, Source
from scgrid.storage.readers.files import File
from scgrid.storage.readers.orientation import oriented
from scgrid.storage.roles import FILE_COLUMN, assign_roles
from scgrid.storage.slots import LOGCOUNTS, ranked_slots
from scgrid.storage.source import DatasetConfig, Location, listed
from scgrid.storage.store import Store

_USUAL_ENDING = re.compile(r"[._-]?((filtered|raw)_\w+_bc_matri(x|ces)(_h5)?|matrix|^outs)$")


def ingest(store: Store, name: str, config: DatasetConfig, task: TaskKind | None = None) -> Dataset:
    """Read and check the data, unless these very files are in the store already.

    With a `task`, the columns and the slot that go without saying for it are filled in.
    """
    files = _named_files(config)
    labels = _label_tables(config, max(1, len(files)))
    receipt = _receipt(store, name, config, files, labels, task)
    matrix = StoredMatrix.open(store, receipt["matrix"])
    annotations = pd.DataFrame(index=pd.RangeIndex(sum(file["cells"] for file in receipt["files"])))
    if receipt["annotations"]:
        annotations = store.table(receipt["annotations"]).astype("category")  # an empty column loses its type
    notes, beside = list(receipt["notes"]), []
    try:
        if labels:
            table, headings, joining = _joined_labels(labels, store.table(matrix.cells_table)["cell"], receipt["files"])
            notes += joining
            if replaced := [column for column in table if column in annotations]:
                notes.append(f"The columns {listing(replaced)} of the labels replace the data's own.")
            annotations = pd.concat([table, annotations.drop(columns=replaced)], axis=1)
            config, beside = _with_numbered_label(config, headings), list(table.columns)
        if len(files) > 1 and not config.batch:
            config = config.model_copy(update={"batch": FILE_COLUMN})
            notes.append(f"Each of the {len(files):,} files is a batch.")
        config, assumed = assign_roles(config, annotations, beside, task)
    except InputError as error:
        raise InputError(f"Data set {name!r}: {error}") from None
    doubtful = tuple(column for column in receipt["doubtful_columns"] if column not in beside)
    genes = store.table(receipt["gene_annotations"])
    return Dataset(name, config, matrix, annotations, genes, (*notes, *assumed), doubtful)


def short_name(location: Location) -> str:
    """`pbmc` for `pbmc.csv.gz`, and for `pbmc/outs/filtered_feature_bc_matrix`."""
    stem = File(location).plain_name.stem
    steps = [stem, *reversed(PurePosixPath(location).parent.parts[1:])]
    return next(filter(None, (_USUAL_ENDING.sub("", step) for step in steps)), stem or "data")


def _named_files(config: DatasetConfig) -> dict[str, File]:
    locations = listed(config.path)
    if not locations and config.anndata is None:
        raise InputError("A data set needs a `path`.")
    if len(set(locations)) < len(locations):
        raise InputError(f"A file is given twice among {listing(locations)}.")
    names = list(config.path) if isinstance(config.path, dict) else [short_name(one) for one in locations]
    if len(set(names)) < len(names):
        names = [File(one).parent.name for one in locations]
    if len(set(names)) < len(names):
        names = [f"{short_name(one)}{number}" for number, one in enumerate(locations, 1)]
    return {name: formats.resolve(File(one).existing()) for name, one in zip(names, locations, strict=True)}


def _label_tables(config: DatasetConfig, files: int) -> list[LabelTable]:
    locations = listed(config.labels)
    if isinstance(config.labels, dict):
        if not isinstance(config.path, dict) or config.labels.keys() != config.path.keys():
            raise InputError("`labels` must name the same batches as `path`.")
        locations = [config.labels[name] for name in config.path]
    if len(locations) not in (0, 1, files):
        raise InputError(f"There are {len(locations)} tables of labels for {files} files. Give one, or one for each.")
    tables = []
    for file in map(File, locations):
        with reading(file.existing()):
            content = file.read()
        tables.append(LabelTable(content, file.plain_name.name))
    return tables


def _receipt(
    store: Store, name: str, config: DatasetConfig, files: dict[str, File], labels: list[LabelTable], task: Any
) -> dict[str, Any]:
    """What reading the files gave. It is kept under what decided it, so new labels alone cost no second reading."""
    states = {batch: [part.state() for part in formats.parts_of(file)] for batch, file in files.items()}
    stamp = digest(list(states.items()), config.layer, config.scale, config.rows, fingerprint(__name__).key)
    roles = config.label, config.batch, config.group
    label_states = [File(one).state() for one in listed(config.labels)]
    names = {
        decider: f"store/sources/{digest(stamp, further)}.json"
        for decider, further in (
            ("files", None),
            ("task", [task == "integrate"]),
            ("labels", [roles, label_states, task == "integrate"]),
        )
    }
    for receipt in map(store.read_json, names.values() if files else ()):
        if receipt and StoredMatrix.find(store, receipt["matrix"]):
            return dict(receipt)
    with ExitStack() as stack:
        parts, decider = _open(name, config, files, labels, task, stack)
        receipt = _read(store, parts, config)
    if files:
        store.write_json(names[decider], receipt)
    return receipt


def _open(
    name: str, config: DatasetConfig, files: dict[str, File], labels: list[LabelTable], task: Any, stack: ExitStack
) -> tuple[list[Part], str]:
    """The files' contents, and what besides the files decided them."""
    parts, decider = [], "files"
    roles = {column for column in (config.label, config.batch, config.group) if column}
    for at, (batch, file) in enumerate(files.items() or [(name, None)]):
        with reading(where := str(file or name)):
            source = formats.read(file, stack, roles) if file else _from_memory(config.anndata, stack)
            if isinstance(source, PlainTable):
                source, decider = (
                    oriented(source, config, labels[at % len(labels)] if labels else None, stack),
                    "labels",
                )
            elif LOGCOUNTS in source.slots and decider == "files":
                decider = "task"
            if source.cells.index.empty:
                raise InputError("it holds no cells.")
            parts.append(Part(batch, where, source, ranked_slots(source, config, task)))
    return parts, decider


def _from_memory(data: Any, stack: ExitStack) -> Source:
    from scgrid.storage.readers import anndata  # slow to import, and a resumed run does not need it

    return anndata.from_memory(data, stack)


def _read(store: Store, parts: list[Part], config: DatasetConfig) -> dict[str, Any]:
    ids = [_cell_ids(part) for part in parts]
    notes = [f"{part.name}: " * (len(parts) > 1) + note for part in parts for note in part.source.notes]
    cells = ids[0].append(ids[1:])
    if is_prefixed := not cells.is_unique:
        cells = pd.Index(np.concatenate([f"{part.name}_" + own for part, own in zip(parts, ids, strict=True)]))
        notes.append(f"Cell IDs recur between the files, so each starts with its file's name, as in {cells[0]!r}.")
    annotations = as_text(parts[0].source.cells)
    if len(parts) > 1:
        tables = [as_text(part.source.cells).astype(object).assign(**{FILE_COLUMN: part.name}) for part in parts]
        annotations = as_text(pd.concat(tables, ignore_index=True))
    matrix, genes, reading_notes = take_in(store, parts, cells, config.scale)
    return {
        "matrix": matrix.key,
        "annotations": store.put_table(annotations) if len(annotations.columns) else None,
        "gene_annotations": store.put_table(genes),
        "notes": reading_notes + notes,
        "doubtful_columns": [column for part in parts for column in part.source.doubtful_columns],
        "files": [
            {
                "name": part.name,
                "cells": len(own),
                "prefix": f"{part.name}_" * is_prefixed,
                "has_ids": not isinstance(part.source.cells.index, pd.RangeIndex),
            }
            for part, own in zip(parts, ids, strict=True)
        ],
    }


def _cell_ids(part: Part) -> pd.Index:
    with reading(part.where):
        ids = names_index(part.source.cells.index)
        if not ids.is_unique:
            raise InputError(
                f"it has duplicate cell IDs. These are repeated: {listing(ids[ids.duplicated()].unique())}."
            )
    return ids


def _joined_labels(
    labels: list[LabelTable], cells: pd.Series, files: list[dict[str, Any]]
) -> tuple[pd.DataFrame, list[str], list[str]]:
    """One table for all files may spell IDs with the file's name, as Seurat and AnnData do when they merge."""
    ends = np.cumsum([file["cells"] for file in files])
    own = [
        [cell.removeprefix(file["prefix"]) for cell in cells[end - file["cells"] : end]]
        for file, end in zip(files, ends, strict=True)
    ]
    if len(labels) == len(files):
        joins = [
            table.join([ids] if file["has_ids"] else [], len(ids))
            for table, file, ids in zip(labels, files, own, strict=True)
        ]
    else:
        spellings: list[Sequence[str]] = [
            [form.format(cell, file["name"]) for file, ids in zip(files, own, strict=True) for cell in ids]
            for form in ("{0}", "{1}_{0}", "{0}_{1}")
        ]
        joins = [labels[0].join(spellings if all(file["has_ids"] for file in files) else [], len(cells))]
    table = as_text(pd.concat([join[0] for join in joins], ignore_index=True))
    return table, joins[0][1], [note for join in joins for note in join[2]]


def _with_numbered_label(config: DatasetConfig, headings: list[str]) -> DatasetConfig:
    if config.label or not config.label_number:
        return config
    if config.label_number > len(headings):
        raise InputError(f"there is no column {config.label_number} in the labels: they have {listing(headings)}.")
    return config.model_copy(update={"label": headings[config.label_number - 1]})
