from scgrid.core.types import Cells, Matrix
from scgrid.methods.contract import Corrector


class Uncorrected(Corrector):
    """The normalised values as they are."""

    implementation = "scgrid"
    output = "matrix"
    control = True

    def correct(self, cells: Cells) -> Matrix:
        return cells.matrix
