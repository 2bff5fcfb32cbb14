"""Writing a table or an AnnData to the file that a user names."""

import json
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import h5py
import pandas as pd

from scgrid.core.errors import InputError, listing
from scgrid.report.csv import to_csv
from scgrid.storage.folder import SCRATCH_PREFIX, Folder

MARK = "scgrid_export"
WRITTEN_LIST = ".scgrid_export.json"


def save(result: Any, path: Path, *, overwrite: bool = False) -> None:
    """The file appears whole or not at all. It replaces an earlier export, but no other file unless asked."""
    is_table = isinstance(result, pd.DataFrame)
    suffix = ".csv" if is_table else ".h5ad"
    if path.suffix.lower() != suffix:
        raise InputError(f"This result is written as {suffix}, so {path} must end in that.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if path.exists() and not overwrite and not _is_export(path, result):
        raise InputError(f"{path} exists and is not an earlier export. Choose another name, or pass --overwrite.")
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"{SCRATCH_PREFIX}{uuid.uuid4().hex}{suffix}")
    try:
        if is_table:
            scratch.write_bytes(to_csv(result))
        else:
            import anndata  # slow to import

            with anndata.settings.override(allow_write_nullable_strings=True):
                result.write_h5ad(scratch)
            with h5py.File(scratch, "a") as file:
                file.attrs[MARK] = True
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def save_tables(tables: dict[str, pd.DataFrame], path: Path, *, overwrite: bool = False) -> None:
    """As CSV files below a folder, which may hold the results of the original tools under the same names."""
    if path.is_file():
        raise InputError(f"{path} is a file. Name a folder.")
    folder, earlier = Folder(path), []
    with suppress(FileNotFoundError, ValueError):
        earlier = json.loads(folder.read(WRITTEN_LIST))
    if not overwrite and (others := [name for name in tables if name not in earlier and folder.exists(name)]):
        raise InputError(f"{path} has files that are no earlier export: {listing(others, 3)}. Pass --overwrite.")
    folder.write(WRITTEN_LIST, json.dumps(sorted({*earlier, *tables})).encode())
    for name, table in tables.items():
        folder.write(name, to_csv(table))


def _is_export(path: Path, result: Any) -> bool:
    if path.stat().st_size == 0:
        return True
    if isinstance(result, pd.DataFrame):
        with path.open("rb") as lines:
            return lines.readline() == to_csv(result.head(0))
    with suppress(OSError), h5py.File(path) as file:
        return MARK in file.attrs
    return False
