"""What a task's function works with: its inputs, its meter, and the place for its results."""

import math

import pandas as pd

from scgrid.core.types import Matrix
from scgrid.grid.execution.meter import Meter
from scgrid.storage.matrices import read_matrix, write_matrix
from scgrid.storage.record import Record
from scgrid.storage.store import Store
from scgrid.storage.tables import to_parquet


class TaskContext:
    def __init__(self, store: Store, key: str, inputs: list[Record]) -> None:
        self.store = store
        self.inputs = inputs
        self.metrics: dict[str, float] = {}
        self.notes: list[str] = []
        self.meter = Meter()
        self._key = key
        self._tables: dict[str, dict[str, list[object]]] = {}
        self._output = store.new_output(key)

    def add_table(self, name: str, table: pd.DataFrame) -> None:
        """A small table, kept in the record and listed with the results."""
        self._tables[name] = {str(c): values.to_numpy(object, na_value=None).tolist() for c, values in table.items()}

    def write_table(self, name: str, table: pd.DataFrame) -> None:
        """A table of any size, kept in a file."""
        self.store.folder.write(f"{self._output}/{name}.parquet", to_parquet(table))

    def write_matrix(self, name: str, matrix: Matrix) -> None:
        write_matrix(self.store.matrix_address(self._output, name), matrix)

    def read_matrix(self, record: Record, name: str) -> Matrix:
        return read_matrix(self.store.matrix_address(record.output, name))

    def record(self, versions: dict[str, str]) -> Record:
        """Metrics that are not finite are undefined, and left out with a note."""
        metrics = {name: float(value) for name, value in self.metrics.items() if math.isfinite(value)}
        notes = self.notes + [f"{name} is undefined here." for name in self.metrics if name not in metrics]
        return Record(
            self._key,
            "done",
            metrics=metrics,
            tables=self._tables,
            notes=notes,
            usage=self.meter.usage(),
            versions=versions,
            output=self._output,
            files=self.store.folder.sizes(self._output),
        )

    def discard(self) -> None:
        self.store.folder.remove(self._output)
