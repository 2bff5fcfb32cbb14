import numpy as np
import pandas as pd
from pydantic import NonNegativeFloat, PositiveInt
from scipy import sparse
from scipy.special import entr

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Cells, Cost, Matrix, Prediction, Shape
from scgrid.methods.contract import Classifier, Predictor
from scgrid.methods.normalisation import Normalisation
from scgrid.numerics.blocks import dense, row_blocks
from scgrid.numerics.statistics import moments, top_indices

BIN_EDGES = (0, 1, 6)
FEWEST_DETECTIONS = 11
_BOOSTING = {"objective": "binary:logistic", "eta": 0.7, "max_depth": 5, "gamma": 0.001, "base_score": 0.5}


class Castle(Classifier):
    """For each population, boosted trees on binned genes that are abundant or informative."""

    citation = "Lieberman et al. 2018, PLoS ONE 13:e0205499"
    implementation = "scgrid"
    libraries = ("xgboost",)
    deviations = ("The step that should drop correlated genes is left out, as it drops none in the original.",)
    paper = {"normalisation": "linear"}
    check_settings = {"rounds": 3, "min_child_weight": 2}
    sees_query = True
    gives_probabilities = True

    normalisation: Normalisation = "log2p1"
    top_genes: PositiveInt = 100
    """This many genes by their mean, and for each population this many by mutual information."""
    rounds: PositiveInt = 20
    min_child_weight: NonNegativeFloat = 10
    """10 means at least 40 cells in a leaf, so much smaller populations are rarely predicted."""

    def skip_reason(self, shape: Shape) -> str | None:
        if 0 < shape.query_cells < FEWEST_DETECTIONS:
            return f"CaSTLe uses genes detected in {FEWEST_DETECTIONS} query cells, and there are {shape.query_cells}"
        return None

    def estimate(self, shape: Shape) -> Cost:
        values = (shape.cells + shape.query_cells) * self.top_genes
        seconds = 4e-8 * shape.stored_values + 2e-8 * values * self.rounds * shape.populations
        return Cost(seconds, 150 + 1e-4 * values + 8e-6 * shape.stored_values)

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()
        information = mutual_information(_bin_counts(train.matrix, codes))
        of_train = moments(train.matrix)

        def predict(query: Cells) -> Prediction:
            of_query = moments(query.matrix)
            shared = np.flatnonzero(np.minimum(of_train.detected, of_query.detected)[0] >= FEWEST_DETECTIONS)
            if not len(shared):
                raise Skip(f"no gene is detected in {FEWEST_DETECTIONS} training cells and as many query cells")
            abundant = top_indices((of_train.sums + of_query.sums)[0, shared], self.top_genes)
            lists = [np.append(abundant, top_indices(scores[shared], self.top_genes)) for scores in information]
            columns = np.unique(lists)
            both = sparse.vstack([sparse.csr_array(cells.matrix[:, shared[columns]]) for cells in (train, query)])
            both = both.tocsc()
            probabilities = [
                self._boost(_indicators(both[:, np.searchsorted(columns, pd.unique(genes))]), codes == code)
                for code, genes in enumerate(lists)
            ]
            return Prediction.from_scores(np.column_stack(probabilities), populations)

        return predict

    def _boost(self, features: Matrix, inside: Array) -> Array:
        """The probabilities of the rows after the training cells."""
        import xgboost

        settings = _BOOSTING | {"tree_method": "exact", "min_child_weight": self.min_child_weight}
        booster = xgboost.train(settings, xgboost.DMatrix(features[: len(inside)], inside), self.rounds)
        return booster.predict(xgboost.DMatrix(features[len(inside) :]))


def _bin_counts(matrix: Matrix, codes: Array) -> Array:
    """Bins x populations x genes numbers of cells."""
    sizes = np.bincount(codes)
    above = np.zeros((len(BIN_EDGES) + 2, len(sizes), matrix.shape[1]))
    above[0] = sizes[:, None]
    for rows, block in row_blocks(matrix):
        for place, edge in enumerate(BIN_EDGES, 1):
            above[place] += moments((block > edge).astype(np.float32), codes[rows], len(sizes)).sums
    return above[:-1] - above[1:]


def mutual_information(counts: Array) -> Array:
    """Populations x genes: 2 I / (H1 + H2) between a gene's bin and membership of the population."""
    cells = counts[:, :, 0].sum()
    overall, sizes = counts.sum(axis=1, keepdims=True), counts[:, :, :1].sum(axis=0)
    apart = entr(overall / cells).sum(axis=0) + entr(sizes / cells) + entr(1 - sizes / cells)
    joint = (entr(counts / cells) + entr((overall - counts) / cells)).sum(axis=0)
    return 2 * (apart - joint) / apart


def _indicators(values: Matrix) -> Matrix:
    """A constant column, then a column for each of a gene's bins but its lowest that occurs."""
    values = dense(values)
    bins = np.array([values > edge for edge in BIN_EDGES]).sum(axis=0, dtype=np.uint8)
    lowest = bins.min(axis=0)
    indicators = np.stack([(bins == level) & (lowest < level) for level in range(1, len(BIN_EDGES) + 1)], axis=2)
    indicators = indicators.reshape(len(values), -1)
    columns = np.column_stack([np.ones(len(values), bool), indicators[:, indicators.any(axis=0)]])
    return sparse.csr_array(columns).astype(np.float32)
