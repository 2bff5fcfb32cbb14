"""Working out from its first lines how a CSV or TSV matrix is laid out."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

import numpy as np

from scgrid.core.errors import InputError, listing
from scgrid.core.gene_names import are_positions
from scgrid.core.text_table import SEPARATORS, column_key, decode, find_separator, split_rows
from scgrid.core.types import Array
from scgrid.storage.readers.names import is_annotation_heading, is_heading

_SAMPLE_LINES, _SAMPLE_FIELDS = 50, 200_000
_LINE = re.compile(rb"[^\r\n]+")
_NUMBER = re.compile(r"[+-]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?")
_NO_NUMBER = re.compile(r"|na|nan|n/a|#.*|null|none|-|[+-]?inf(inity)?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")
_GENE_FACTS = {"chr", "start", "end", "strand", "length"}


@dataclass(frozen=True)
class Layout:
    separator: str
    decimal: str
    header: list[str] | None
    """A name for each field."""
    is_text: Array
    """For each field, whether it holds names or annotations."""
    start: int
    """Where the first line of values begins, in bytes."""
    passed_over: int
    """Lines above the table."""


def find_layout(first_lines: bytes, name: str, text_columns: set[str]) -> Layout:
    """`text_columns` are annotations even if they hold numbers."""
    matches, fields = [], 0
    for match in islice(_LINE.finditer(first_lines), 10 * _SAMPLE_LINES):
        if (line := match[0].removeprefix(b"\xef\xbb\xbf")).strip(b'\t;,| "') and not line.startswith(b"sep="):
            matches.append(match)
            fields += len(line) // 2
        if len(matches) >= _SAMPLE_LINES or (len(matches) >= 12 and fields > _SAMPLE_FIELDS):
            break
    if not matches:
        raise InputError("it is empty.")
    lines = [decode(match[0], name) for match in matches]
    # A space splits `T cell`, so it is the last resort.
    separator = find_separator("\n".join(lines), SEPARATORS) or find_separator("\n".join(lines), " ")
    if separator is None:
        raise InputError(f"it is not a table of separated values. It starts with {lines[0][:60]!r}.")
    rows = [split_rows(line, separator, name)[0] for line in lines]
    widths = [_filled_width(row) for row in rows]
    width = usual_width(widths)
    first = next(at for at, row in enumerate(rows) if 2 * sum(map(bool, row)) >= width and not _is_remark(row, width))
    body = [row[:width] for row, own in zip(rows[first + 1 :], widths[first + 1 :], strict=True) if own == width]
    if not body:
        raise InputError("it has no rows of values below its first.")
    is_text = np.array([_is_text(column) for column in zip(*body, strict=True)])
    header = _header(rows[first][: widths[first]], width, is_text)
    if header:
        wanted = set(map(column_key, text_columns)) | (_GENE_FACTS if header[0] == "Geneid" else set())
        is_text |= [column_key(word) in wanted or is_annotation_heading(word) for word in header]
        for at, word in enumerate(header[:2]):
            is_text[at] |= is_heading(word) or (at == 0 and _counts_up([row[0] for row in body]))
    if 2 * is_text.sum() > max(width, 4) or is_text.all():
        raise InputError(f"most of its columns hold text, not numbers: {listing(body[0])}. Is it the table of labels?")
    decimal = _decimal_mark(
        [word for row in body for word, text in zip(row, is_text, strict=True) if not text], separator
    )
    start = (
        matches[first].end() if header else matches[first].start() + 3 * matches[first][0].startswith(b"\xef\xbb\xbf")
    )
    return Layout(separator, decimal, header, is_text, start, first)


def usual_width(widths: list[int]) -> int:
    """Of a table's rows. Titles stand at the top, so the lower half counts double; a tie goes to the wider."""
    return max(Counter(widths + widths[len(widths) // 2 :]).items(), key=lambda item: item[::-1])[0]


def _filled_width(row: list[str]) -> int:
    return next((at + 1 for at in reversed(range(len(row))) if row[at]), 0)


def _is_remark(row: list[str], width: int) -> bool:
    return (row[0].startswith("#") or sum(map(bool, row)) == 1) and _filled_width(row) < max(2, width - 1)


def _is_text(column: tuple[str, ...]) -> bool:
    """One typing error does not make a column text: it is reported when the values are read."""
    words = set(column)
    texts = {word for word in words if not (_NUMBER.fullmatch(word) or _NO_NUMBER.fullmatch(word))}
    return words == {""} or (bool(texts) and 2 * sum(word in texts for word in column) > len(column))


def _counts_up(words: list[str]) -> bool:
    return len(words) > 9 and all(map(str.isdecimal, words)) and bool((np.diff(list(map(float, words))) > 0).all())


def _header(row: list[str], width: int, is_text: Array) -> list[str] | None:
    if len(row) == width - 1:  # R leaves out the heading of its row names
        return ["", *row]
    if len(row) != width:
        raise InputError(f"its first row has {len(row):,} values, and the rows below have {width:,}.")
    names = [word for word, text in zip(row, is_text, strict=True) if not text]
    worded = sum(not (_NUMBER.fullmatch(word) or _NO_NUMBER.fullmatch(word)) for word in names)
    are_ids = len(names) > 20 and all(map(str.isdecimal, names)) and len(set(names)) == len(names)
    return row if 2 * worded >= len(names) or is_heading(row[0]) or are_positions(names) or are_ids else None


def _decimal_mark(numbers: list[str], separator: str) -> str:
    counts = Counter(numbers)
    marked = [word for word in counts if "," in word or "." in word]
    wholes = sum(count for word, count in counts.items() if word.isdecimal() and int(word))
    is_local = separator == ";" or any("," in word for word in marked)
    if is_local and marked and all(map(_THOUSANDS.fullmatch, marked)) and wholes > sum(counts[word] for word in marked):
        raise InputError(f"{marked[0]!r} could be a fraction or thousands. Save the numbers without thousands marks.")
    commas = sum("," in word for word in marked)
    return "," if separator != "," and 2 * commas > len(marked) else "."
