"""Reading a selection's values and bringing them into the form that a method takes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from scgrid.core.types import Array, Cells, Matrix, Scale
from scgrid.methods.contract import Method
from scgrid.methods.gene_selection import select_genes
from scgrid.methods.normalisation import Normalisation, gives_log2, normalise
from scgrid.storage.selection import Selection
from scgrid.storage.store import Store


@dataclass(frozen=True)
class Loaded:
    """Values as stored. Reading is apart from normalising because only the latter is charged to a method."""

    selection: Selection
    pieces: list[tuple[Array, Matrix, Scale]]

    @classmethod
    def read(cls, store: Store, key: str) -> Self:
        return cls.of(store, Selection.load(store, key))

    @classmethod
    def of(cls, store: Store, selection: Selection) -> Self:
        if selection.genes.empty:
            nothing = sparse.csr_array((len(selection), 0), dtype=np.float32)
            return cls(selection, [(np.arange(len(selection)), nothing, "counts")])
        return cls(selection, list(selection.pieces(store)))

    def normalised(self, target: Normalisation) -> Cells:
        """Works in place and gives the values away, so it can be called once."""
        for _, values, scale in self.pieces:
            normalise(values, scale, target)
        positions, matrices, _ = zip(*self.pieces, strict=True)
        self.pieces.clear()
        order = np.argsort(np.concatenate(positions))
        matrix = matrices[0] if len(matrices) == 1 else sparse.vstack(matrices, format="csr")[order]
        return annotated(matrix, self.selection.genes["gene"].to_numpy(object), self.selection)


def annotated(matrix: Matrix, genes: Array, selection: Selection) -> Cells:
    """Values for the selection's cells, with the labels and batches that it has."""
    batches = selection.cells["batch"].to_numpy(object, na_value="") if "batch" in selection.cells else None
    return Cells(matrix, genes, batches, selection.values("label"))


def with_selected_genes(method: Method, train: Cells, *others: Cells, stored: Iterable[Scale] = ()) -> list[Cells]:
    """All of them on the genes that the method's settings choose from the training cells, stored on these scales."""
    if method.genes == "all" or method.genes >= len(train.genes):
        return [train, *others]
    logged, log2 = method.normalisation.startswith("log"), gives_log2(method.normalisation, stored)
    columns = select_genes(train, method.genes, method.gene_ranking, logged=logged, log2=log2)
    return [cells.take_genes(columns) for cells in (train, *others)]
