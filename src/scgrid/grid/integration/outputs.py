"""Reading a corrector's stored output, in blocks where it is large."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import zarr
from scipy import sparse

from scgrid.core.types import Array, Matrix
from scgrid.grid.execution.context import TaskContext
from scgrid.numerics.blocks import row_slices
from scgrid.storage.matrices import read_matrix
from scgrid.storage.record import Record

READ_VALUES = 1 << 26


@dataclass(frozen=True)
class Output:
    context: TaskContext
    record: Record

    @property
    def shape(self) -> tuple[int, ...]:
        node = zarr.open(self._address, mode="r")
        return tuple(node.shape if isinstance(node, zarr.Array) else node.attrs["shape"])

    @property
    def genes(self) -> Array:
        return self.context.store.output_table(self.record, "genes")["gene"].to_numpy(object)

    def whole(self) -> Matrix:
        return self.context.read_matrix(self.record, "output")

    def _blocks(self) -> Iterator[tuple[slice, Matrix]]:
        """Its rows from the top, so that a large dense output is never held whole."""
        cells, columns = self.shape
        for part in row_slices(cells, columns, READ_VALUES):
            rows = None if part == slice(0, cells) else np.arange(part.start, part.stop)
            yield part, read_matrix(self._address, rows)

    def take(self, rows: Array, columns: Array | slice = slice(None)) -> Matrix:
        """These ascending rows, and these columns."""
        pieces = []
        for part, block in self._blocks():
            inside = rows[(rows >= part.start) & (rows < part.stop)] - part.start
            pieces.append((block if len(inside) == block.shape[0] else block[inside])[:, columns])
        if len(pieces) == 1:
            return pieces[0]
        return sparse.vstack(pieces, format="csr") if sparse.issparse(pieces[0]) else np.concatenate(pieces)

    def columns_of(self, other: "Output") -> Array:
        """Where the other's genes are among its own. Only equal lists may repeat a name."""
        own, wanted = self.genes, other.genes
        if np.array_equal(own, wanted):
            return np.arange(len(own))
        return pd.Series(np.arange(len(own)), own).groupby(level=0).first()[wanted].to_numpy()

    @property
    def _address(self) -> str:
        return self.context.store.matrix_address(self.record.output, "output")
