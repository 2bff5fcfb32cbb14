from scgrid.grid.design import SingleDatasetDesign
from scgrid.grid.splits import POOLED, Case, Filtered, Split


class Integration(SingleDatasetDesign):
    """All batches of a data set, corrected together."""

    task = "integrate"

    def case(self, data: Filtered, seed: int) -> Case:
        return Case(data.dataset.name, [Split(POOLED, data.selection)], data.notes)
