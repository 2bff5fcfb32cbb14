"""From a fold name for each cell to splits."""

from collections.abc import Iterable

import pandas as pd

from scgrid.grid.splits import POOLED, Filtered, Split, TooLittle
from scgrid.storage.selection import Selection

MOST_FOLDS = 1000


def split_names(values: Iterable[object]) -> list[str]:
    names = [str(value) for value in values]
    while POOLED in names:  # that name is kept for the pooled results
        names = [f"fold {name}" for name in names]
    return names


def splits_by(selection: Selection, folds: pd.Series) -> list[Split]:
    """Each fold is tested once, with all other cells for training."""
    codes, values = pd.factorize(folds, sort=True)
    names = split_names(values)
    return [Split(name, selection.take(codes != c), selection.take(codes == c)) for c, name in enumerate(names)]


def with_known(data: Filtered, values: pd.Series, what: str) -> tuple[Selection, pd.Series, tuple[str, ...]]:
    """The cells that have a fold or group, their values, and the notes with a count of the others."""
    known = values.notna().to_numpy()
    if values.nunique() < 2:
        plural = "batches" if what == "batch" else f"{what}s"
        raise TooLittle(f"Data set {data.dataset.name!r} has fewer than two {plural}, so none can be held out.")
    notes = () if known.all() else (f"Left out {(~known).sum():,} cells without a {what}.",)
    return data.selection.take(known), values[known], data.notes + notes
