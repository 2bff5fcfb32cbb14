"""Reading the table of cells that the scoring task writes."""

import pandas as pd


def closed_set(cells: pd.DataFrame) -> pd.DataFrame:
    """The cells of the populations that the method could name."""
    return cells[cells["seen"] & cells["covered"]]


def predicted(cells: pd.DataFrame) -> pd.Series:
    """Missing for a rejected cell."""
    return cells["best"].where(~cells["rejected"])
