"""The few values that storage, methods, metrics and the grid pass around."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Matrix: TypeAlias = Any
"""Cells in rows: a SciPy CSR array or a dense NumPy array."""

Scale: TypeAlias = Literal["counts", "linear", "log", "log2"]
"""What stored values are: raw counts, other unlogged values such as CPM, ln(1+x), or log2(1+x)."""

OutputKind: TypeAlias = Literal["matrix", "embedding", "graph"]
TaskKind: TypeAlias = Literal["classify", "integrate"]


@dataclass(frozen=True)
class Cells:
    """What a method is given: float32 values, gene names, and batch names if the data has any."""

    matrix: Matrix
    genes: Array
    batches: Array | None = None
    labels: Array | None = None
    """Set for training cells, and for correctors that declare `uses_labels`; never for test cells."""

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    def take_genes(self, columns: Array) -> Self:
        return replace(self, matrix=self.matrix[:, columns], genes=self.genes[columns])

    def take_cells(self, rows: Array) -> Self:
        batches, labels = (None if values is None else values[rows] for values in (self.batches, self.labels))
        return replace(self, matrix=self.matrix[rows], batches=batches, labels=labels)

    def coded_labels(self) -> tuple[Array, Array]:
        """The sorted population names, and each cell's position among them."""
        return coded(self.labels)

    def coded_batches(self) -> tuple[Array, Array]:
        """The sorted batch names, and each cell's position among them. No batches count as one."""
        return coded(np.full(len(self), "", dtype=object) if self.batches is None else self.batches)


def coded(values: Array | None) -> tuple[Array, Array]:
    import pandas as pd  # hashes where np.unique would sort every string

    codes, names = pd.factorize(values, sort=True)
    return np.asarray(names, dtype=object), codes


@dataclass(frozen=True)
class Prediction:
    """A classifier's answer, in the query's order."""

    labels: Array
    """The best population for every cell, rejected cells included."""
    confidence: Array | None = None
    """Higher is surer. The `threshold` setting is compared with it after the fit."""
    rejected: Array | None = None
    """Cells that the method leaves unlabelled whatever the threshold."""
    covered: tuple[str, ...] | None = None
    """The populations that the method can name, where markers and not the training cells decide that."""

    @classmethod
    def from_scores(cls, scores: Array, populations: Array) -> Self:
        """The population with the highest score in each row, with that score as the confidence."""
        return cls(populations[scores.argmax(axis=1)], scores.max(axis=1))


@dataclass(frozen=True)
class Neighbours:
    """Each query row's nearest reference rows, nearest first, with Euclidean distances."""

    indices: Array
    distances: Array


@dataclass(frozen=True)
class Shape:
    """What is known of a method's input before it is read."""

    cells: int
    """Training cells, or all cells for a corrector."""
    genes: int
    values_per_cell: float
    """Mean number of non-zero values."""
    populations: int
    batch_sizes: dict[str, int]
    query_cells: int = 0

    @property
    def stored_values(self) -> float:
        return (self.cells + self.query_cells) * self.values_per_cell


@dataclass(frozen=True)
class Cost:
    """A rough forecast for one core, for scheduling and for the default set of methods."""

    seconds: float
    memory_mb: float
