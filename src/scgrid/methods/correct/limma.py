from scgrid.core.types import Cells, Cost, Matrix, Shape
from scgrid.methods.contract import Corrector
from scgrid.methods.correct._rescaling import rescaled, rescaling_cost
from scgrid.numerics.statistics import moments


class Limma(Corrector):
    """limma's removeBatchEffect: moves each batch's mean to the unweighted average of the batch means."""

    citation = "Ritchie et al. 2015, Nucleic Acids Res 43:e47"
    implementation = "scgrid"
    output = "matrix"

    def estimate(self, shape: Shape) -> Cost:
        return rescaling_cost(shape)

    def correct(self, cells: Cells) -> Matrix:
        codes = cells.coded_batches()[1]
        means = moments(cells.matrix, codes).means
        return rescaled(cells.matrix, codes, means.mean(axis=0) - means)
