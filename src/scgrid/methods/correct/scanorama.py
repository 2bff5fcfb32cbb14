import numpy as np
from pydantic import PositiveInt
from scipy import sparse

from scgrid.core.types import Cells, Matrix
from scgrid.methods.contract import Corrector
from scgrid.numerics.blocks import dense
from scgrid.numerics.statistics import top_indices


class Scanorama(Corrector):
    """Panoramic stitching of batches by mutual nearest neighbours."""

    citation = "Hie et al. 2019, Nat Biotechnol 37:685"
    implementation = "library"
    libraries = ("scanorama",)
    output = "matrix"
    unit_length = True
    smallest_batch = 20

    k: PositiveInt = 20

    def correct(self, cells: Cells) -> Matrix:
        import scanorama

        codes = cells.coded_batches()[1]
        sizes = np.bincount(codes)
        members = [np.flatnonzero(codes == batch) for batch in top_indices(sizes, len(sizes))]
        # The library sorts genes by name; these names are unique and already in order.
        genes = [f"{column:09d}" for column in range(len(cells.genes))]
        batches = [sparse.csr_matrix(cells.matrix[rows]) for rows in members]
        corrected, _ = scanorama.correct(batches, [genes] * len(batches), knn=self.k, seed=self.seed, verbose=0)
        output = np.empty(cells.matrix.shape, np.float32)
        for rows, values in zip(members, corrected, strict=True):
            output[rows] = dense(values)
        return output
