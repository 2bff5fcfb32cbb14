import numpy as np
import pandas as pd
from pydantic import Field

from scgrid.grid.design import SingleDatasetDesign
from scgrid.grid.designs._folds import MOST_FOLDS, splits_by
from scgrid.grid.splits import Case, Filtered, TooLittle
from scgrid.numerics.sampling import stratified_folds


class CrossValidation(SingleDatasetDesign):
    """Stratified folds over cells."""

    folds: int = Field(5, ge=2, le=MOST_FOLDS)

    def case(self, data: Filtered, seed: int) -> Case:
        labels = pd.factorize(data.selection.cells["label"])[0]
        if self.folds > (largest := np.bincount(labels).max()):
            raise TooLittle(f"{self.folds} folds are too many: the largest population has {largest} cells.")
        folds = stratified_folds(labels, self.folds, seed)
        note = (
            f"Tested on {self.folds} stratified folds of cells. Training and test cells share donors and "
            "batches, so these scores are optimistic for new samples."
        )
        return Case(data.dataset.name, splits_by(data.selection, pd.Series(folds)), (*data.notes, note))
