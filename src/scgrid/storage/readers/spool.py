"""A sparse matrix that arrives in any order and is read back by rows, through a temporary file."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Matrix
from scgrid.storage.readers.contents import BLOCK_VALUES, Values


@dataclass(frozen=True)
class _Piece:
    first_row: int
    pointers: Array
    data_at: int
    indices_at: int


class Spool:
    def __init__(self, stack: ExitStack) -> None:
        self._file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._pieces: list[_Piece] = []

    def add(self, block: Matrix, row: int = 0, column: int = 0) -> None:
        """Place a block with its corner here. Values in the same place add up."""
        block = sparse.csr_array(block, dtype=np.float32)
        if len(rows := np.flatnonzero(np.diff(block.indptr))):
            start = self._file.seek(0, 2)
            self._file.write(np.ascontiguousarray(block.data).data)
            self._file.write(block.indices.astype(np.int32) + np.int32(column))
            pointers = block.indptr[rows[0] : rows[-1] + 2].copy()
            self._pieces.append(_Piece(row + int(rows[0]), pointers, start, start + block.data.nbytes))

    def values(self, shape: tuple[int, int]) -> Values:
        def blocks() -> Iterator[Matrix]:
            lengths = np.zeros(shape[0] + 1, np.int64)
            for piece in self._pieces:
                lengths[piece.first_row + 1 : piece.first_row + len(piece.pointers)] += np.diff(piece.pointers)
            return (self._rows(start, stop, shape[1]) for start, stop in row_ranges(np.cumsum(lengths)))

        def peek() -> Array:
            return self._read(0, 0, self._pieces[0].pointers[-1], np.float32) if self._pieces else np.zeros(0)

        return Values(shape, blocks, peek)

    def _rows(self, start: int, stop: int, width: int) -> Matrix:
        data, indices, rows = [np.zeros(0, np.float32)], [np.zeros(0, np.int32)], [np.zeros(0, np.int32)]
        for piece in self._pieces:
            first, last = max(start, piece.first_row), min(stop, piece.first_row + len(piece.pointers) - 1)
            if first < last:
                pointers = piece.pointers[first - piece.first_row : last - piece.first_row + 1]
                data.append(self._read(piece.data_at, pointers[0], pointers[-1], np.float32))
                indices.append(self._read(piece.indices_at, pointers[0], pointers[-1], np.int32))
                rows.append(np.repeat(np.arange(first - start, last - start, dtype=np.int32), np.diff(pointers)))
        places = np.concatenate(rows), np.concatenate(indices)
        return sparse.csr_array((np.concatenate(data), places), shape=(stop - start, width))

    def _read(self, at: int, start: int, stop: int, dtype: type) -> Array:
        self._file.seek(at + 4 * int(start))
        return np.frombuffer(self._file.read(4 * int(stop - start)), dtype)


def row_ranges(pointers: Array) -> Iterator[tuple[int, int]]:
    """Runs of rows with a bounded number of stored values, from CSR row pointers."""
    starts = np.flatnonzero(np.diff(pointers[:-1] // BLOCK_VALUES, prepend=-1)).tolist()
    return zip(starts, [*starts[1:], len(pointers) - 1], strict=False)
