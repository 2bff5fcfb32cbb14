"""A matrix as CSV or TSV, of any size."""

import re
from contextlib import ExitStack
from itertools import chain

import numpy as np
import pandas as pd

from scgrid.core.errors import InputError, listing
from scgrid.core.gene_names import are_positions
from scgrid.core.text_table import decode, split_rows
from scgrid.storage.annotations import distinct_names, names_index
from scgrid.storage.readers import arrays
from scgrid.storage.readers.contents import PlainTable, unnamed
from scgrid.storage.readers.files import File, line_blocks
from scgrid.storage.readers.names import is_heading
from scgrid.storage.readers.number_parser import parse_lines
from scgrid.storage.readers.spool import Spool
from scgrid.storage.readers.text_layout import Layout, find_layout

_TOTAL = re.compile(r"(grand )?totals?|sum", re.IGNORECASE)


def read(file: File, stack: ExitStack, text_columns: set[str]) -> PlainTable:
    spool, texts = Spool(stack), list[list[str]]()
    with file.open() as stream:
        blocks = line_blocks(stream)
        first = next(blocks, b"")
        layout = find_layout(first, file.name, text_columns)
        for lines in chain([first[layout.start :]], blocks):
            parsed = parse_lines(lines, layout.separator, layout.decimal, layout.is_text)
            for line in np.flatnonzero(parsed.faults >= 0):
                row = len(texts) + int((parsed.faults[:line] < 0).sum()) + 1
                words = _words(lines[slice(*parsed.spans[line, -1])], layout, file.name)
                _refuse_unless_blank(words, parsed.faults[line], row, layout)
            is_sound = parsed.faults < 0
            spool.add(parsed.matrix if is_sound.all() else parsed.matrix[is_sound], row=len(texts))
            for spans in parsed.spans[is_sound, :-1].tolist():
                texts.append([decode(lines[start:end], file.name) for start, end in spans])
    return _table(texts, layout, spool)


def _words(line: bytes, layout: Layout, name: str) -> list[str]:
    return split_rows(decode(line, name), layout.separator, name)[0]


def _unquoted(column: pd.Series) -> pd.Series:
    """Where all other text is quoted, as R writes it, a bare NA is no name."""
    names = {word: word[1:-1].replace('""', '"') if word.startswith('"') else word for word in column.unique()}
    if len(names) > 1 and [word for word, name in names.items() if word == name] == ["NA"]:
        names["NA"] = ""
    return column.map(names).astype(object)


def _refuse_unless_blank(words: list[str], field: int, row: int, layout: Layout) -> None:
    width = len(layout.is_text)
    if not any(words) or (words[0].startswith("#") and not any(words[width // 2 + 1 :])):
        return
    place = f"row {row:,} of the values ({words[0][:40]!r})"
    if field >= min(width, len(words)):
        cause = "The file may be truncated." if len(words) < width else "A name may hold the separator."
        raise InputError(f"{place} has {len(words):,} fields instead of {width:,}. {cause}")
    column = repr(layout.header[field]) if layout.header else field + 1
    found = f"holds {words[field][:40]!r}" if words[field] else "is empty"
    raise InputError(f"in {place}, column {column} {found}. Every value must be a finite number, not NaN or text.")


def _table(texts: list[list[str]], layout: Layout, spool: Spool) -> PlainTable:
    is_text = layout.is_text
    header = np.array(layout.header or [f"column {at + 1}" for at in range(len(is_text))], dtype=object)
    rows = pd.DataFrame(texts, columns=distinct_names(header[is_text]), index=pd.RangeIndex(len(texts)), dtype=object)
    rows = rows.apply(_unquoted)
    rows = rows.loc[:, [bool(rows[name].any()) for name in rows]]
    columns = pd.DataFrame(index=names_index(header[~is_text])) if layout.header else unnamed(int((~is_text).sum()))
    values = spool.values((len(rows), len(columns)))
    notes = [f"Passed over {layout.passed_over} lines above the table."] if layout.passed_over else []
    if layout.header and _TOTAL.fullmatch(columns.index[-1]):
        notes.append(f"Left out the table's last column, {columns.index[-1]!r}.")
        columns, values = columns[:-1], arrays.with_columns(values, np.arange(len(columns) - 1))
    # A first column of labels is no column of IDs, and row numbers give way to real IDs.
    ids = [name for name in rows if is_heading(name) or 2 * rows[name].nunique() > max(2, len(rows))][:2]
    if ids := sorted(ids, key=lambda name: are_positions(rows[name].tolist())):
        rows = rows.drop(columns=ids[0]).set_axis(names_index(rows[ids[0]]).rename(ids[0]))
    if len(rows) and _TOTAL.fullmatch(str(rows.index[-1])):
        notes.append(f"Left out the table's last row, {rows.index[-1]!r}.")
        rows, values = rows[:-1], arrays.first_rows(values, len(rows) - 1)
    if len(rows.columns):
        notes.append(f"The table's columns {listing(rows.columns)} were read as annotations, not as values.")
    return PlainTable(rows, columns, values, tuple(notes))
