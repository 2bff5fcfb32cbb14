"""What the user says of a data set, and what a reader makes of its file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pydantic import Field

from scgrid.core.settings import Settings, UserPath
from scgrid.core.types import Matrix, Scale


class DatasetConfig(Settings):
    path: UserPath | None = None
    anndata: Any = Field(None, exclude=True, repr=False)
    """An AnnData in memory, in place of a path."""
    label: str | None = None
    batch: str | None = None
    group: str | None = None
    layer: str | None = None
    """`X`, `raw` or a layer's name; the most usable one if left out."""
    scale: Scale | None = None
    """Overrides the scale that is told from the values."""


@dataclass(frozen=True)
class Slot:
    """One matrix of a file."""

    genes: pd.DataFrame
    """Indexed by gene name."""
    blocks: Callable[[], Iterator[Matrix]]
    """Its rows from the top, sparse or dense, in blocks of bounded size."""


@dataclass(frozen=True)
class Source:
    cells: pd.DataFrame
    """Indexed by cell ID."""
    slots: dict[str, Slot]
