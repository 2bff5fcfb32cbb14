import numpy as np

from scgrid.core.types import Cells, Matrix
from scgrid.methods.contract import Corrector


class ShuffledCells(Corrector):
    """Gives each cell another's values: batches mix perfectly, and all biology is lost."""

    implementation = "scgrid"
    output = "matrix"
    control = True
    by_default = False

    def correct(self, cells: Cells) -> Matrix:
        # Not the stream of `default_rng(seed)`, with which data may have been shuffled before.
        return cells.matrix[np.random.default_rng([self.seed, 2]).permutation(len(cells))]
