"""Marker tables: a row per marker, a column per type, or a grid of ones and zeros."""

import math
import re
import unicodedata
from collections.abc import Sequence

from scgrid.core.errors import InputError, listing, unknown
from scgrid.core.text_table import as_frame, column_key
from scgrid.methods.markers.definition import CellType, Markers

# Each in order of preference, as `column_key` spells them.
_TYPE_COLUMNS = (
    *("celltype", "celltypes", "celltypename", "cellname", "population", "label"),
    *("type", "cluster", "group", "class", "annotation"),
)
_GENE_COLUMNS = (
    *("gene", "genes", "genesymbol", "officialgenesymbol", "symbol", "genename", "marker", "markers"),
    *("markergene", "markergenes", "feature", "names", "geneid"),
)
_PARENT_COLUMNS = ("subtypeof", "parent")
_DIRECTION_COLUMNS = ("direction", "sign")
_FOLD_COLUMNS = ("avglog2fc", "avglogfc", "logfoldchanges", "log2foldchange", "logfoldchange", "log2fc", "logfc")
_NOTE_COLUMNS = ("note", "notes", "comment", "comments", "remarks", "source", "reference", "references")
_IS_EXPRESSED = dict.fromkeys(("", "+", "1", "+1", "up", "high", "positive", "expressed"), True) | dict.fromkeys(
    ("-", "-1", "down", "low", "negative", "not expressed"), False
)
_GRID_WORDS = {"true": 1, "false": 0, "": 0}
_COMMENT = re.compile(r"#(?!$|N/A|[A-Z/0]+[!?])")
"""A spreadsheet's error values start with the same sign."""
_PADDING = ("", "NA", "NaN", "nan", "N/A", "#N/A", "NULL", "None", "-")
_LAYOUTS = "A marker table has the columns `cell_type` and `gene`, or one column of genes under each type's name."


def parse_rows(rows: list[list[str]], name: str) -> Markers:
    rows = [[unicodedata.normalize("NFC", value).replace("\N{NO-BREAK SPACE}", " ") for value in row] for row in rows]
    rows = [row for row in rows if not _COMMENT.match(row[0]) or _is_long_header(row)]
    for position, row in enumerate(rows):
        if _is_long_header(row):
            return _long(row, [line for line in rows[position + 1 :] if line != row], name)
    header, *body = _without_titles(rows) or [[]]
    if body and len(body[0]) == len(header) + 1 and body[0][0] == "1":  # R leaves out the row names' header
        header = ["", *header]
    columns = as_frame(header, [line for line in body if line != header], name).to_numpy().T.tolist()
    if columns and any(columns[0] == [str(row) for row in range(first, first + len(body))] for first in (0, 1)):
        header, columns = header[1:], columns[1:]
    return (parse_grid if any(map(_has_signs, columns)) else _wide)(header, columns, name)


def _column(header: list[str], wanted: Sequence[str]) -> int | None:
    keys = [column_key(value.lstrip("#")) for value in header]
    return next((keys.index(key) for key in wanted if key in keys), None)


def _is_long_header(row: list[str]) -> bool:
    return _column(row, _TYPE_COLUMNS) is not None and _column(row, _GENE_COLUMNS) is not None


def _without_titles(rows: list[list[str]]) -> list[list[str]]:
    """A header names every column but the first, so it is about as full as any row."""
    filled = [sum(map(bool, row)) for row in rows]
    fullest = max(filled, default=0)
    for position, count in enumerate(filled):
        is_header_of_row_names = count == fullest - 1 and (count > 1 or not rows[position][0])
        if count == fullest or is_header_of_row_names:
            return rows[position:]
    return []


def _long(header: list[str], rows: list[list[str]], name: str) -> Markers:
    if rows and header[0] and all(len(row) == len(header) + 1 and row[-1] for row in rows) and _has_row_names(rows):
        header = ["", *header]
    frame = as_frame(header, rows, name)

    def values(wanted: Sequence[str]) -> list[str]:
        position = _column(header, wanted)
        if position is None:
            return [""] * len(rows)
        if [column_key(value) for value in header].count(column_key(header[position])) > 1:
            raise InputError(f"{name} has more than one column {header[position]!r}.")
        return list(frame.iloc[:, position])

    markers: Markers = {}
    columns = map(values, (_TYPE_COLUMNS, _GENE_COLUMNS, _PARENT_COLUMNS, _DIRECTION_COLUMNS, _FOLD_COLUMNS))
    for row, title, genes, parent, direction, fold in zip(rows, *columns, strict=True):
        if not title or genes in _PADDING:
            raise InputError(f"{name}: the row {listing(row)} has no {'gene' if title else 'cell type'}.")
        if direction.casefold() not in _IS_EXPRESSED:
            raise InputError(f"{name}: {unknown('direction', direction, filter(None, _IS_EXPRESSED))}")
        kind = markers.setdefault(title, CellType())
        if parent not in _PADDING:
            if kind.parent not in (None, parent):
                raise InputError(f"{name}: {title!r} has two parents, {kind.parent!r} and {parent!r}.")
            kind.parent = parent
        if (change := _number(fold or "0")) is None:
            raise InputError(f"{name}: the fold change {fold!r} of {genes!r} in {title!r} is not a number.")
        _add_genes(kind, genes, expressed=_IS_EXPRESSED[direction.casefold()] and change >= 0)
    return markers


def _has_row_names(rows: list[list[str]]) -> bool:
    """R writes them without a header; they are numbers, or repeat the gene as Seurat's do."""
    return all(row[0].isdigit() or row[0].startswith(row[-1]) for row in rows)


def _add_genes(kind: CellType, text: str, *, expressed: bool = True) -> None:
    for gene in filter(None, map(str.strip, re.split(r"[,;|\n]", text))):
        listed = kind.expressed if expressed and not gene.startswith("low_") else kind.not_expressed
        listed.append(gene.removeprefix("low_"))


def _number(text: str) -> float | None:
    try:
        number = float(text.replace("\N{MINUS SIGN}", "-").replace(",", "."))
    except ValueError:
        return None
    return None if math.isnan(number) else number


def _grid_sign(text: str) -> float | None:
    sign = _GRID_WORDS.get(text.casefold(), _number(text))
    return sign if sign in (-1, 0, 1) else None


def _has_signs(column: list[str]) -> bool:
    return any(_grid_sign(value) is not None for value in column if value)


def parse_grid(header: list[str], columns: list[list[str]], name: str) -> Markers:
    """One column holds the genes, and each type's has 1, 0 or -1 for them. Columns of notes are passed over."""
    position = _column(header, _GENE_COLUMNS) or 0
    if _has_signs(genes := columns[position]):
        raise InputError(f"{name}: a grid of 1, 0 and -1 needs a column `gene`, or the genes in its first column.")
    markers: Markers = {}
    types = [index for index, column in enumerate(columns) if _has_signs(column)]
    for title, column in _named([header[at] for at in types], [columns[at] for at in types], name).items():
        for gene, value in zip(genes, column, strict=True):
            if (sign := _grid_sign(value)) is None or (sign and not gene):
                raise InputError(f"{name}: {title!r} has {value!r} for the gene {gene!r}; write 1, 0 or -1 for a gene.")
            if sign:
                _add_genes(markers.setdefault(title, CellType()), gene, expressed=sign > 0)
    return markers


def _wide(header: list[str], columns: list[list[str]], name: str) -> Markers:
    markers: Markers = {}
    for title, column in _named(header, columns, name).items():
        genes = [value for value in column if value not in _PADDING]
        # Otherwise a table with a row per marker, and a header that is missing or unknown, would pass for this layout.
        mostly_repeats = len(set(genes)) <= 0.75 * len(genes) and len(genes) - len(set(genes)) > 1
        if title in genes or mostly_repeats or column_key(title) in (*_TYPE_COLUMNS, *_GENE_COLUMNS):
            raise InputError(f"{name}: the column {title!r} does not look like one type's genes. {_LAYOUTS}")
        markers[title] = CellType()
        _add_genes(markers[title], ",".join(genes))
    return markers


def _named(header: list[str], columns: list[list[str]], name: str) -> dict[str, list[str]]:
    named: dict[str, list[str]] = {}
    for title, column in zip(header, columns, strict=True):
        if title in named:
            raise InputError(f"{name} has more than one column {title!r}.")
        if column_key(title) in _NOTE_COLUMNS:
            continue
        if title:
            named[title] = column
        elif any(column):
            raise InputError(f"{name}: the column with {listing(filter(None, column), 3)} has no name. {_LAYOUTS}")
    return named
