"""A table of cell annotations kept beside the matrix, joined by cell ID or by position."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from scgrid.core.errors import InputError, listing
from scgrid.core.gene_names import are_positions, loose_name
from scgrid.core.text_table import as_frame, read_rows
from scgrid.core.types import Array
from scgrid.storage.annotations import MISSING, distinct_names, text
from scgrid.storage.readers.names import is_annotation_heading, is_heading
from scgrid.storage.readers.text_layout import usual_width

_TOP_ROWS, _SAMPLED_ROWS = 12, 5000


class LabelTable:
    def __init__(self, content: bytes, name: str) -> None:
        self.name = name
        rows = read_rows(content, name, keep_empty=True)
        while rows and (not any(rows[0]) or (rows[0][0].startswith("# ") and len(rows) > 1)):
            del rows[0]
        if not rows:
            raise InputError(f"The table of labels {name} is empty.")
        self._rows = rows
        filled = [row for row in rows[:_SAMPLED_ROWS] if any(row)]
        self._width = usual_width([len(row) for row in filled])
        self._header_at = self._find_header()

    @property
    def length(self) -> int:
        return sum(map(any, self._below(self._header_at)))

    def may_have(self, cells: int) -> bool:
        return self._by_position(cells) is not None

    def known_ids(self, ids: Sequence[str]) -> int:
        """How many of these names it holds, row numbers aside."""
        if not ids or are_positions(ids):
            return 0
        found = self._by_id(self._frame(self._header_at), [ids])
        return 0 if found is None else int((found[1] >= 0).sum())

    def join(self, spellings: list[Sequence[str]], cells: int) -> tuple[pd.DataFrame, list[str], list[str]]:
        """Its columns in the cells' order, the file's headings, and notes.

        `spellings` are the ways in which the cells' IDs may be written; none if the matrix has no IDs.
        """
        header_at = self._header_at
        if header_at is not None and any(set(self._rows[header_at]) & set(ids) - {"", "0"} for ids in spellings):
            header_at = header_at - 1 if header_at and any(self._rows[header_at - 1]) else None
        table = self._frame(header_at)
        headings = list(table.columns)[self._has_row_names(header_at) :]
        is_numbered = table.shape[1] > 1 and len(table) == cells and are_positions(table.iloc[:, 0].tolist())
        found = self._by_id(table, spellings)
        # Row numbers from 1 would match IDs from 0 nearly everywhere, and each wrongly.
        if found and not (is_numbered and found[0] == table.columns[0] and (found[1] < 0).any()):
            joined, notes = self._joined_by_id(table, *found, spellings[0])
            return joined, headings, notes
        for name in table.columns[int(is_numbered) :] if spellings and table.shape[1] > 1 else ():
            is_distinct = table[name].nunique() > max(2, 0.9 * len(table))
            if is_distinct and (is_heading(name) or not _is_measurement(table[name][:50])):
                raise InputError(self._mismatch(table[name].tolist(), spellings[0]))
        by_position = self._by_position(cells)
        if by_position is None:
            header = "" if header_at is None else f" below its header {listing(self._rows[header_at], 3)}"
            raise InputError(
                f"{self.name} has {self.length:,} labels{header}, and the data has {cells:,} cells. "
                "Without cell IDs the two must agree."
            )
        note = f"{self.name} has no IDs to match the cells by, so its {cells:,} rows were matched by position."
        return by_position.iloc[:, int(is_numbered) :], headings, [note]

    def _find_header(self) -> int | None:
        """Labels recur down their columns, are numbered or are marked as missing. Titles and headings are not."""
        sample = self._rows[:: max(1, len(self._rows) // (20 * _SAMPLED_ROWS))]
        candidates = []
        for at, row in enumerate(self._rows[:_TOP_ROWS]):
            is_numbered = self._width > 1 and [line[:1] for line in self._rows[at : at + 3]] == [["1"], ["2"], ["3"]]
            has_gap = not MISSING.isdisjoint(filter(None, row))
            if any(row) and not _is_header(row) and (is_numbered or has_gap or _recurs(row, sample)):
                break
            if any(row):
                size = min(self._width, sum(map(bool, row)) + (not row[0]) + (len(row) == self._width - 1 > 1))
                follows_gap = at > 0 and not any(self._rows[at - 1])
                candidates.append((_is_header(row) and size >= self._width - 1, size, follows_gap, -at))
        return -max(candidates)[-1] if candidates else None

    def _has_row_names(self, header_at: int | None) -> bool:
        """R leaves out their heading."""
        return header_at is not None and len(self._rows[header_at]) == self._width - 1

    def _below(self, header_at: int | None) -> list[list[str]]:
        if header_at is None:
            return self._rows
        header, rows = self._rows[header_at], self._rows[header_at + 1 :]
        # Files that were joined end to end repeat their header.
        return [row for row in rows if row != header] if _is_header(header) and header != ["0"] else rows

    def _frame(self, header_at: int | None, rows: list[list[str]] | None = None) -> pd.DataFrame:
        header = [""] * self._width if header_at is None else self._rows[header_at]
        header = [""] * self._has_row_names(header_at) + header
        names = [
            text(name) or ("" if header_at is not None and not at else f"column {at + 1}")
            for at, name in enumerate(header)
        ]
        rows = list(filter(any, self._below(header_at))) if rows is None else rows
        return as_frame(distinct_names(names), rows, self.name)

    def _by_position(self, cells: int) -> pd.DataFrame | None:
        """An empty row is a cell without a label, if that makes the lengths agree."""
        first = self._rows[0]
        is_numbered_header = self._header_at is None and first == [str(at) for at in range(len(first))]
        for header_at in (self._header_at, 0) if is_numbered_header else (self._header_at,):  # as pandas writes it
            rows = self._below(header_at)
            last_filled, last_written = (
                next((at + 1 for at in reversed(range(len(rows))) if test(rows[at])), 0) for test in (any, len)
            )
            for kept in (list(filter(any, rows)), rows[:last_filled], rows[:last_written]):
                if len(kept) == cells:
                    return self._frame(header_at, kept)
        return None

    @staticmethod
    def _by_id(table: pd.DataFrame, spellings: list[Sequence[str]]) -> tuple[str, Array] | None:
        """The column that holds most of the cells' IDs, and each cell's row in it or -1."""
        columns = [name for name in table if 2 * table[name].nunique() > len(table) and table.shape[1] > 1]
        # A column of totals would match numeric IDs by chance.
        columns = [n for n in columns if n == table.columns[0] or is_heading(n) or not _is_measurement(table[n][:50])]
        best: tuple[int, str, Array] | None = None
        for key in (str, _loose_id):
            for ids in spellings:
                wanted = pd.Index([key(cell) for cell in ids], dtype=object)
                for name in columns if wanted.is_unique else ():
                    written = table[name].drop_duplicates().map(key)
                    written = written[~written.duplicated(keep=False)]
                    rows = np.append(written.index.to_numpy(), -1)[pd.Index(written).get_indexer(wanted)]
                    if (count := int((rows >= 0).sum())) > (best[0] if best else 0):
                        best = count, name, rows
                    if count == len(ids):
                        return name, rows
        return best and best[1:]

    def _joined_by_id(
        self, table: pd.DataFrame, column: str, rows: Array, ids: Sequence[str]
    ) -> tuple[pd.DataFrame, list[str]]:
        matched = int((rows >= 0).sum())
        if 2 * matched < min(len(ids), len(table)):
            raise InputError(self._mismatch(table[column].tolist(), ids, matched))
        distinct = table[table[column].isin(table[column].iloc[rows[rows >= 0]])].drop_duplicates()[column]
        if len(repeated := distinct[distinct.duplicated()].unique()):
            raise InputError(f"Cell IDs are repeated in {self.name}, with different values: {listing(repeated)}.")
        notes = [f"{self.name} was joined by cell ID, for {matched:,} cells."]
        if matched < len(ids):
            absent = (ids[at] for at in np.flatnonzero(rows < 0).tolist())
            notes.append(f"{len(ids) - matched:,} cells are not in {self.name}: {listing(absent, 3)}.")
        if surplus := len(table) - matched:
            notes.append(f"{surplus:,} rows of {self.name} are repeats or name no cell of the data.")
        return table.drop(columns=column).reindex(rows).reset_index(drop=True), notes

    def _mismatch(self, written: Sequence[str], ids: Sequence[str], matched: int = 0) -> str:
        return (
            f"Only {matched:,} of the cell IDs in {self.name} are in the data. It has {listing(written, 3)}; "
            f"the data has {listing(ids, 3)}. Make them agree, or remove the IDs to match by position."
        )


def _is_header(row: list[str]) -> bool:
    has_corner = len(row) > 2 and not row[0] and all(row[1:])
    return has_corner or any(word and (is_heading(word) or is_annotation_heading(word)) for word in row)


def _recurs(row: list[str], rows: list[list[str]]) -> bool:
    others = (other for other in rows if other is not row)
    return any(word and word == theirs for other in others for word, theirs in zip(row, other, strict=False))


def _is_measurement(words: Sequence[str]) -> bool:
    return bool(pd.to_numeric(pd.Series(list(words)), errors="coerce").notna().mean() > 0.5)


def _loose_id(cell: str) -> str:
    """The same for `AAAC-1`, `AAAC.1` and `AAAC`."""
    return loose_name(cell).removesuffix(".1")
