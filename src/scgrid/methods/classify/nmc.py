import numpy as np

from scgrid.core.types import Cells, Cost, Prediction, Shape
from scgrid.methods.classify._general import GeneralClassifier
from scgrid.methods.contract import Predictor
from scgrid.numerics.statistics import moments, row_sums


class NearestMean(GeneralClassifier):
    """The nearest population mean, by Euclidean distance."""

    implementation = "scgrid"

    def estimate(self, shape: Shape) -> Cost:
        return Cost(1e-9 * shape.stored_values * shape.populations, 12e-6 * shape.query_cells * shape.values_per_cell)

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()
        means = moments(train.matrix, codes).means

        def predict(query: Cells) -> Prediction:
            squares = row_sums(query.matrix, 2)[:, None] - 2 * (query.matrix @ means.T) + row_sums(means, 2)
            return Prediction.from_scores(-np.sqrt(np.maximum(squares, 0)), populations)

        return predict
