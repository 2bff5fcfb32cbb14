"""Reading a marker file of any supported format."""

import io
import re
from itertools import islice
from typing import Annotated

import pandas as pd
from pydantic import AfterValidator

from scgrid.core.errors import InputError, listing, unknown
from scgrid.core.settings import InputFile
from scgrid.core.text_table import decode, read_rows, read_table
from scgrid.methods.markers.definition import CellType, Markers, Parents, lineage, parents_of
from scgrid.methods.markers.garnett_text import is_garnett_text, parse_garnett_text
from scgrid.methods.markers.names import spelling_key
from scgrid.methods.markers.tables import parse_grid, parse_rows

_BINARY_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".gz")
_GENE_NAME = re.compile(r"\w[\w.:/@+()'-]*")


def read_markers(file: InputFile) -> Markers:
    """Each type's markers, from a table, SCINA's CSV, DigitalCellSorter's workbook or Garnett's text."""
    name = file.name
    if not name.lower().endswith(_BINARY_SUFFIXES) and is_garnett_text(text := decode(file.content, name)):
        return _checked(parse_garnett_text(text, name), name)
    rows = read_rows(file.content, name)
    return _checked(_grouped_grid(file) if _has_groups(file) else parse_rows(rows, name), name)


def _readable(file: InputFile) -> InputFile:
    read_markers(file)
    return file


MarkerFile = Annotated[InputFile, AfterValidator(_readable)]
"""A setting that refuses a bad file when the config is validated."""


def check_hierarchy(parents: Parents, name: str) -> None:
    for title, parent in parents.items():
        if parent is not None and parent not in parents:
            raise InputError(f"{name}, parent of {title!r}: {unknown('type', parent, parents)}")
    for title, parent in parents.items():
        if title in islice(lineage(parents, parent), len(parents)):
            raise InputError(f"{name}: {title!r} is a subtype of itself.")


def _has_groups(file: InputFile) -> bool:
    if not file.name.lower().endswith((".xlsx", ".xlsm")):
        return False
    with pd.ExcelFile(io.BytesIO(file.content), engine="openpyxl") as workbook:
        return "CellTypesGrouped" in workbook.sheet_names


def _grouped_grid(file: InputFile) -> Markers:
    """DigitalCellSorter's two sheets: a group has the markers of all its fine types."""
    grid = read_table(file.content, file.name, ["Marker"])
    fine = parse_grid(list(grid.columns), grid.to_numpy().T.tolist(), file.name)
    groups = read_table(file.content, file.name, ["CellType", "CellTypeGrouped"])
    markers: Markers = {}
    for title, group in zip(groups["CellType"], groups["CellTypeGrouped"], strict=True):
        if title not in grid.columns:
            raise InputError(f"{file.name}, sheet CellTypesGrouped: {unknown('type', title, grid.columns)}")
        if group and title in fine:
            kind = markers.setdefault(group, CellType())
            kind.expressed += fine[title].expressed
            kind.not_expressed += fine[title].not_expressed
    return markers


def _checked(markers: Markers, name: str) -> Markers:
    if not markers:
        raise InputError(f"{name} lists no markers.")
    check_hierarchy(parents_of(markers), name)
    spellings: dict[str, str] = {}
    for title, kind in markers.items():
        if (twin := spellings.setdefault(spelling_key(title), title)) != title:
            raise InputError(f"{name} has both {twin!r} and {title!r}. Spell one type one way throughout.")
        kind.expressed, kind.not_expressed = (list(dict.fromkeys(g)) for g in (kind.expressed, kind.not_expressed))
        if not kind.genes and title not in parents_of(markers).values():
            raise InputError(f"{name}: {title!r} has no markers.")
        if both := sorted(set(kind.expressed) & set(kind.not_expressed)):
            raise InputError(f"{name}: {title!r} lists {listing(both)} as both expressed and not expressed.")
        if strange := [gene for gene in kind.genes if not _GENE_NAME.fullmatch(gene)]:
            raise InputError(
                f"{name}: {title!r} lists {listing(strange, 3)}, which cannot be the name of a gene. "
                "Separate genes with commas, and start a note with `#`."
            )
    return markers
