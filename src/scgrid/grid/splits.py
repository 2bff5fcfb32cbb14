"""What a design is given and what it yields."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd

from scgrid.core.errors import InputError
from scgrid.core.types import Array
from scgrid.storage.dataset import Dataset
from scgrid.storage.selection import Selection

POOLED = "all"


class TooLittle(InputError):
    """The data of one case cannot be split. The experiment's other cases still run."""


@dataclass(frozen=True)
class Filtered:
    """A data set after an experiment's filters."""

    dataset: Dataset
    selection: Selection
    notes: tuple[str, ...]

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def named(self, name: str) -> Self:
        return replace(self, dataset=replace(self.dataset, name=name))

    def column(self, name: str) -> pd.Series:
        """One of the user's columns, for the selected cells."""
        return self.dataset.column(name).iloc[self.selection.cells["row"]].reset_index(drop=True)

    def drop_cells(self, unwanted: Array | pd.Series, what: str) -> Self:
        if not unwanted.any():
            return self
        return replace(self, selection=self.selection.take(~unwanted)).noting(f"Left out {unwanted.sum():,} {what}.")

    def drop_genes(self, unwanted: Array | pd.Series, what: str) -> Self:
        if not unwanted.any():
            return self
        selection = self.selection.take_genes(~unwanted)
        return replace(self, selection=selection).noting(f"Left out {unwanted.sum():,} {what}.")


@dataclass(frozen=True)
class Split:
    name: str
    train: Selection
    """For a corrector, all of its cells."""
    test: Selection | None = None


@dataclass(frozen=True)
class Case:
    """The splits on which methods are compared with each other. Results are pooled over them."""

    dataset: str
    splits: list[Split]
    """Empty if there is too little data, which a note then explains."""
    notes: tuple[str, ...] = ()
    axes: dict[str, Any] = field(default_factory=dict)
    """What sets it apart from the design's other cases on this data set; listed among a result's settings."""
    drawn_from: Selection | None = None
    """All of its cells, where a split uses only some."""

    def cells(self) -> Selection:
        """Its training and test cells, each once, in the data's order."""
        first = self.splits[0]
        if self.drawn_from or first.test is None:
            return self.drawn_from or first.train
        both = Selection.stacked([first.train, first.test])
        return both.take(both.cells.sort_values(["matrix", "row"]).index)
