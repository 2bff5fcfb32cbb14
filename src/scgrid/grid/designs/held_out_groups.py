import numpy as np
import pandas as pd
from pydantic import Field

from scgrid.core.errors import InputError
from scgrid.grid.design import SingleDatasetDesign
from scgrid.grid.designs._folds import MOST_FOLDS, splits_by, with_known
from scgrid.grid.splits import Case, Filtered


def grouping_role(data: Filtered) -> str | None:
    return data.selection.first_role("group", "batch")


class HeldOutGroups(SingleDatasetDesign):
    """Each group, or else each batch, is tested on by itself; several at a time if they outnumber `folds`."""

    folds: int = Field(10, ge=2, le=MOST_FOLDS)

    def case(self, data: Filtered, seed: int) -> Case:
        role = grouping_role(data)
        if role is None:
            raise InputError(f"Data set {data.dataset.name!r} needs a `group` or `batch` column to hold out.")
        selection, folds, notes = with_known(data, data.selection.cells[role], role)
        codes, groups = pd.factorize(folds, sort=True)
        if len(groups) > self.folds:
            from sklearn.model_selection import GroupKFold  # slow to import, and most runs do without

            numbers = np.zeros(len(codes), int)
            for fold, (_, test) in enumerate(GroupKFold(self.folds).split(codes, groups=codes)):
                numbers[test] = fold
            folds = pd.Series(numbers)
        splits = splits_by(selection, folds)
        column = getattr(data.dataset.config, role)
        note = f"Tested on held-out values of {column!r}: {len(groups)} of them, in {len(splits)} splits."
        return Case(data.dataset.name, splits, (*notes, note))
