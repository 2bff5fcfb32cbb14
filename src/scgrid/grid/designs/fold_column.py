from scgrid.core.errors import InputError
from scgrid.grid.design import SingleDatasetDesign
from scgrid.grid.designs._folds import MOST_FOLDS, splits_by, with_known
from scgrid.grid.splits import Case, Filtered


class FoldColumn(SingleDatasetDesign):
    """The folds that a column of the data names."""

    column: str

    def case(self, data: Filtered, seed: int) -> Case:
        values = data.column(self.column)
        if values.nunique() > MOST_FOLDS:
            raise InputError(f"The column {self.column!r} names more than {MOST_FOLDS:,} folds.")
        selection, folds, notes = with_known(data, values, "fold")
        note = f"Tested on the folds in the column {self.column!r}."
        return Case(data.dataset.name, splits_by(selection, folds), (*notes, note))
