"""Small tables as people save them: CSV or TSV with any usual separator, gzipped or not, and xlsx."""

import csv
import gzip
import io
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import islice
from zipfile import BadZipFile

import pandas as pd

from scgrid.core.errors import InputError, listing

SEPARATORS = "\t;,|"
"""In order of preference, where several fit equally well."""
NO_VALUE = "<NA>"
_SAMPLE_ROWS = 200
_LOOKALIKES = str.maketrans("\xa0\u202f", "  ", "\u200b\ufeff")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[\r\n]+', re.IGNORECASE)
_REMARKS = re.compile(r"(# .*\n)*")
_SPACE_BESIDE_QUOTES = re.compile(r'" "|^"[^"\n]*" ', re.MULTILINE)
_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')
_WORD = re.compile(r"[^\W\d_]+")
_BARE_IN_R = {"NA", "NaN", "Inf", "TRUE", "FALSE", "e", "E"}


def read_rows(content: bytes, name: str, *, keep_empty: bool = False) -> list[list[str]]:
    """Every value as stripped text. Empty rows and empty outer columns are dropped; rows may differ in length.

    `keep_empty` keeps the empty rows below the first filled one, for tables that are matched by position.
    R's `NA` is then `NO_VALUE` and not empty, so that its row is not taken for padding.
    """
    return next(filter(None, _sheets(content, name, keep_empty)), [])


def read_table(content: bytes, name: str, columns: Sequence[str]) -> pd.DataFrame:
    """The text below the first row that has these columns, in any letter case. They get the spelling given here."""
    spelling = {column_key(column): column for column in columns}
    sheets = _sheets(content, name, keep_empty=False)
    for rows in sheets:
        for position, row in enumerate(rows):
            if spelling.keys() <= set(map(column_key, row)):
                header = [spelling.get(column_key(value), value) for value in row]
                if repeated := [column for column in columns if header.count(column) > 1]:
                    raise InputError(f"{name} has more than one column {listing(repeated)}.")
                return as_frame(header, [line for line in rows[position + 1 :] if line != row], name)
    first = next((rows[0] for rows in sheets if rows), [])
    found = f"Its first row is {listing(first)}." if first else "It is empty."
    raise InputError(f"{name} needs a header with the columns {listing(columns)}. {found}")


def as_frame(header: list[str], rows: list[list[str]], name: str) -> pd.DataFrame:
    """Short rows are filled with empty text. A long one is refused, as its values may have slipped."""
    width = len(header)
    for row in rows:
        if any(row[width:]):
            raise InputError(
                f"{name}: the row {listing(row)} has {len(row)} values, but the header has {width}. "
                "Put quotes around values that hold the separator."
            )
    return pd.DataFrame([row[:width] + [""] * (width - len(row)) for row in rows], columns=header, dtype=object)


def column_key(name: str) -> str:
    """The same for `cell_type`, `Cell Type` and `cell.type`."""
    return re.sub(r"[\s_.-]+", "", plain_text(name)).casefold()


def plain_text(value: str) -> str:
    """Text that looks the same becomes the same: accents typed either way, no-break spaces, padding."""
    if not value.isascii():
        value = unicodedata.normalize("NFC", value).translate(_LOOKALIKES)
    return value.strip("\0").strip()


def decode(content: bytes, name: str) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name} is not UTF-8 text (line {line}). Save it as UTF-8.") from None


def find_separator(text: str, candidates: str = SEPARATORS) -> str | None:
    """The separator that splits most of the first rows alike, or None if the table has one column."""

    def fit(separator: str) -> int:
        try:
            rows = filter(None, _reader(text, separator))
            widths = [len(row) for row in islice(rows, _SAMPLE_ROWS) if not row[0].startswith("#")]
        except csv.Error:
            return 0
        split = Counter(width for width in widths if width > 1)
        return split.total() + max(split.values()) if 2 * split.total() > len(widths) else 0

    fits = {separator: fit(separator) for separator in candidates}
    return max(fits, key=fits.__getitem__) if any(fits.values()) else None


def split_rows(text: str, separator: str | None, name: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(list(map(plain_text, row)) for row in _reader(text, separator or "\x1f"))
    except csv.Error as error:
        raise InputError(f"{name}: row {len(rows) + 1} has a stray or unclosed quote ({error}).") from None
    return rows


def _reader(text: str, separator: str) -> Iterable[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)


def _sheets(content: bytes, name: str, keep_empty: bool) -> list[list[list[str]]]:
    suffix = name.lower().rpartition(".")[2]
    if suffix in ("xls", "ods", "numbers"):
        raise InputError(f"scgrid does not read .{suffix} files. Save {name} as xlsx or CSV.")
    if suffix == "gz":
        try:
            return _sheets(gzip.decompress(content), name[:-3], keep_empty)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{name} is not a whole gzip file: {error}.") from None
    if suffix in ("xlsx", "xlsm"):
        return [_trimmed(rows, keep_empty) for rows in _workbook(content, name)]
    return [_trimmed(_text_rows(decode(content, name), name, NO_VALUE if keep_empty else ""), keep_empty)]


def _text_rows(text: str, name: str, missing: str) -> list[list[str]]:
    if declared := _SEPARATOR_LINE.match(text):
        text, separator = text[declared.end() :], declared[1]
    else:
        # A space separates only beside quotes, as R writes it: `T cell` is one value.
        separator = find_separator(text, SEPARATORS + " " * bool(_SPACE_BESIDE_QUOTES.search(text)))
    table = _REMARKS.sub("", text, count=1)
    remarks = text.removesuffix(table) if separator != " " else ""
    edge = f"[^{re.escape(separator or '')}\r\n]"
    bare = f"NA(?<!{edge}NA)(?!{edge})"
    if re.search(bare, table) and _quotes_all_text(table, separator or ""):
        table = re.sub(f'("[^"]*")|{bare}', lambda match: match[1] or f'"{missing}"', table)
    return split_rows(remarks + table, separator, name)


def _quotes_all_text(table: str, separator: str) -> bool:
    """As R does, so that a bare NA is no name. readr quotes only what it must, and that includes the name NA."""
    if re.search('(?<!")"NA"(?!")', table):
        return True
    needs_quotes = set(separator.strip(" ") + '"\r\n')
    has_needless_quotes = any(needs_quotes.isdisjoint(found[0][1:-1]) for found in _QUOTED.finditer(table))
    return has_needless_quotes and all(word[0] in _BARE_IN_R for word in _WORD.finditer(_QUOTED.sub("", table)))


def _workbook(content: bytes, name: str) -> list[list[list[str]]]:
    import openpyxl

    try:
        sheets = openpyxl.load_workbook(io.BytesIO(content), data_only=True).worksheets
    except (BadZipFile, KeyError, OSError, SyntaxError, ValueError, zlib.error) as error:
        raise InputError(f"{name} is not a whole xlsx workbook: {error}.") from None
    visible = (sheet for sheet in sheets if sheet.sheet_state == "visible")
    return [[[_cell_text(value) for value in row] for row in sheet.values] for sheet in visible]


def _cell_text(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else plain_text(str(value))


def _trimmed(rows: list[list[str]], keep_empty: bool) -> list[list[str]]:
    filled = [position for position, row in enumerate(rows) if any(row)]
    if not filled:
        return []
    rows = rows[filled[0] :] if keep_empty else [rows[position] for position in filled]
    width = max(map(len, rows))
    used = [column for column in range(width) if any(len(row) > column and row[column] for row in rows)]
    return rows if (used[0], used[-1]) == (0, width - 1) else [row[used[0] : used[-1] + 1] for row in rows]
