"""Some cells and genes of one or more data sets, with their annotations. No values are copied."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from scgrid.core.types import Array, Matrix, Scale
from scgrid.numerics.blocks import row_slices
from scgrid.storage.dataset import Dataset, StoredMatrix
from scgrid.storage.matrices import READ_VALUES
from scgrid.storage.store import Store

ROLES = ("label", "batch", "group")


@dataclass(frozen=True)
class Selection:
    cells: pd.DataFrame
    """`matrix` (a stored matrix's key), `row`, `detected`, and those of `label`, `batch`, `group` that it has."""
    genes: pd.DataFrame
    """`gene`, and for each matrix a column, named by its key, of the genes' positions in it."""

    @classmethod
    def whole(cls, store: Store, dataset: Dataset) -> Self:
        key = dataset.matrix.key
        detected = store.table(dataset.matrix.cells_table)["detected"]
        matrix = pd.Categorical.from_codes(np.zeros(len(detected), int), [key])
        cells = pd.DataFrame({"matrix": matrix, "row": np.arange(len(detected)), "detected": detected})
        for role in ROLES:
            if column := getattr(dataset.config, role):
                cells[role] = dataset.column(column)
        genes = store.table(dataset.matrix.genes_table)[["gene"]]
        return cls(cells, genes.assign(**{key: np.arange(len(genes))}))

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        """The cells of selections that have the same genes, one after another."""
        cells = pd.concat([part.cells for part in parts], ignore_index=True)
        names = [name for name in ("matrix", *ROLES) if name in cells]
        return cls(cells.astype(dict.fromkeys(names, "category")), parts[0].genes)

    def __len__(self) -> int:
        return len(self.cells)

    def take(self, rows: Array | pd.Series) -> Self:
        """By position or by mask."""
        return replace(self, cells=self.cells.iloc[np.asarray(rows)].reset_index(drop=True))

    def take_genes(self, columns: Array | pd.Series) -> Self:
        return replace(self, genes=self.genes.iloc[np.asarray(columns)].reset_index(drop=True))

    def without_genes(self) -> Self:
        return self.take_genes(np.empty(0, int))

    def with_role(self, role: str, values: Array | pd.Series | str) -> Self:
        """With this label, batch or group for each cell, or one for all."""
        return replace(self, cells=self.cells.assign(**{role: values}).astype({role: "category"}))

    def without(self, *roles: str) -> Self:
        return replace(self, cells=self.cells.drop(columns=list(roles), errors="ignore"))

    def sizes(self, role: str) -> dict[str, int]:
        """Cells per label, batch or group; empty if it has no such annotation."""
        if role not in self.cells:
            return {}
        return {str(name): int(size) for name, size in self.cells[role].value_counts(sort=False).items() if size}

    def first_role(self, *roles: str) -> str | None:
        """The first of these annotations that it has."""
        return next((role for role in roles if role in self.cells), None)

    def values(self, role: str) -> Array | None:
        return self.cells[role].to_numpy(object) if role in self.cells else None

    def save(self, store: Store) -> str:
        """Its key, which stands for its content in the keys of tasks."""
        return f"{store.put_table(self.cells)}-{store.put_table(self.genes)}"

    @classmethod
    def load(cls, store: Store, key: str) -> Self:
        return cls(*(store.table(part) for part in key.split("-")))

    def pieces(self, store: Store) -> Iterator[tuple[Array, Matrix, Scale]]:
        """For each matrix: its cells' positions in the selection, their stored values, and the scale."""
        for matrix, positions, rows in _by_matrix(store, self.cells):
            yield positions, matrix.read(store, rows, self.genes[matrix.key].to_numpy()), matrix.scale

    def blocks(self, store: Store) -> Iterator[tuple[Array, Matrix, Scale]]:
        """As `pieces`, but of bounded size."""
        for rows in row_slices(len(self), self.cells["detected"].mean(), READ_VALUES):
            for positions, values, scale in self.take(np.arange(rows.start, rows.stop)).pieces(store):
                yield positions + rows.start, values, scale


def cell_names(store: Store, cells: pd.DataFrame) -> Array:
    """The IDs of the cells in a table with the columns `matrix` and `row`."""
    names = np.empty(len(cells), object)
    for matrix, positions, rows in _by_matrix(store, cells):
        names[positions] = store.table(matrix.cells_table)["cell"].to_numpy(object)[rows]
    return names


def _by_matrix(store: Store, cells: pd.DataFrame) -> Iterator[tuple[StoredMatrix, Array, Array]]:
    codes, keys = pd.factorize(cells["matrix"])
    for code, key in enumerate(keys):
        positions = np.flatnonzero(codes == code)
        yield StoredMatrix.open(store, key), positions, cells["row"].to_numpy()[positions]
