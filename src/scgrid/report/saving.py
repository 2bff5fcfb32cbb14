"""Writing a table or an AnnData to the file that a user names."""

import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import anndata
import h5py
import pandas as pd

from scgrid.core.errors import InputError
from scgrid.report.csv import to_csv
from scgrid.storage.folder import SCRATCH_PREFIX

MARK = "scgrid_export"


def save(result: Any, path: Path, *, overwrite: bool = False) -> None:
    """The file appears whole or not at all. It replaces an earlier export, but no other file unless asked."""
    is_table = isinstance(result, pd.DataFrame)
    suffix = ".csv" if is_table else ".h5ad"
    if path.suffix.lower() != suffix:
        raise InputError(f"This result is written as {suffix}, so {path} must end in that.")
    if path.exists() and not overwrite and not _is_export(path, result):
        raise InputError(f"{path} exists and is not an earlier export. Choose another name, or pass --overwrite.")
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f"{SCRATCH_PREFIX}{uuid.uuid4().hex}{suffix}")
    try:
        if is_table:
            scratch.write_bytes(to_csv(result))
        else:
            with anndata.settings.override(allow_write_nullable_strings=True):
                result.write_h5ad(scratch)
            with h5py.File(scratch, "a") as file:
                file.attrs[MARK] = True
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def _is_export(path: Path, result: Any) -> bool:
    if path.stat().st_size == 0:
        return True
    if isinstance(result, pd.DataFrame):
        with path.open("rb") as lines:
            return lines.readline() == to_csv(result.head(0))
    with suppress(OSError), h5py.File(path) as file:
        return MARK in file.attrs
    return False
