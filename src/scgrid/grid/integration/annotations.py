"""A selection's batches and cell types as codes."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from scgrid.core.types import Array, coded
from scgrid.storage.selection import Selection
from scgrid.storage.store import Store


@dataclass(frozen=True)
class Annotations:
    batches: Array
    batch_names: Array
    types: Array | None
    """None unless there are two types or more."""
    type_names: Array

    @classmethod
    def of(cls, cells: pd.DataFrame) -> Self:
        batch_names, batches = coded(cells["batch"].to_numpy(object))
        type_names, types = coded(cells.get("label", pd.Series()).to_numpy(object))
        return cls(batches, batch_names, types if len(type_names) > 1 else None, type_names)

    @classmethod
    def load(cls, store: Store, key: str) -> Self:
        return cls.of(Selection.load(store, key).cells)
