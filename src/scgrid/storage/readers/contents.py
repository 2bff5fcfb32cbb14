"""What a reader makes of a file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd

from scgrid.core.types import Array, Matrix

BLOCK_VALUES = 1 << 23


@dataclass(frozen=True)
class Values:
    """A matrix that need not be in memory."""

    shape: tuple[int, int]
    blocks: Callable[[], Iterator[Matrix]]
    """Its rows from the top, sparse or dense, in blocks of bounded size."""
    peek: Callable[[], Array]
    """Some of its values, at little cost."""


@dataclass(frozen=True)
class Slot:
    """One matrix of a file, with cells in rows."""

    genes: pd.DataFrame
    """Indexed by gene name."""
    values: Values
    automatic: bool = True
    """False for what is used only if the user names it, such as antibody counts."""


@dataclass(frozen=True)
class Source:
    cells: pd.DataFrame
    """Indexed by cell ID, or by a RangeIndex if the file has none."""
    slots: dict[str, Slot]
    notes: tuple[str, ...] = ()
    doubtful_columns: tuple[str, ...] = ()
    """Columns of `cells` of which a part may be lost."""


@dataclass(frozen=True)
class PlainTable:
    """A matrix from a format that does not say whether its rows are cells or genes."""

    rows: pd.DataFrame
    columns: pd.DataFrame
    values: Values
    notes: tuple[str, ...] = ()
    is_transposed: bool = False
    """Whether `rows` are what the user sees as columns, as of an R matrix."""


def unnamed(length: int) -> pd.DataFrame:
    return pd.DataFrame(index=pd.RangeIndex(length))
