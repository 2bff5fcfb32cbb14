import numpy as np

from scgrid.core.types import Cells, Matrix
from scgrid.methods.contract import Corrector, GeneCount

DIMENSIONS, SEPARATION = 10, 10


class LabelOracle(Corrector):
    """Scatters each cell type at random around a point of its own: the best score that the labels allow."""

    implementation = "scgrid"
    control = True
    reads_values = False
    by_default = False
    uses_labels = True

    genes: GeneCount = "all"

    def correct(self, cells: Cells) -> Matrix:
        names, types = cells.coded_labels()
        random = np.random.default_rng([self.seed, 3])
        centres = SEPARATION * random.standard_normal((len(names), DIMENSIONS))
        return centres[types] + random.standard_normal((len(cells), DIMENSIONS))
