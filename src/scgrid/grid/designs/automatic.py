from scgrid.grid.design import SingleDatasetDesign
from scgrid.grid.designs.cross_validation import CrossValidation
from scgrid.grid.designs.held_out_groups import HeldOutGroups, grouping_role
from scgrid.grid.splits import Case, Filtered


class Automatic(SingleDatasetDesign):
    """Held-out groups or batches where the data has two or more, else five stratified folds."""

    def case(self, data: Filtered, seed: int) -> Case:
        role = grouping_role(data)
        design = HeldOutGroups() if role and len(data.selection.sizes(role)) > 1 else CrossValidation()
        return design.case(data, seed)
