import numpy as np

from scgrid.core.types import Cells, Prediction
from scgrid.methods.classify._general import GeneralClassifier
from scgrid.methods.contract import Predictor
from scgrid.numerics.statistics import moments, row_sums


class NearestMean(GeneralClassifier):
    """The nearest population mean, by Euclidean distance."""

    implementation = "scgrid"

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()
        means = moments(train.matrix, codes).means

        def predict(query: Cells) -> Prediction:
            squares = row_sums(query.matrix, 2)[:, None] - 2 * (query.matrix @ means.T) + row_sums(means, 2)
            return Prediction.from_scores(-np.sqrt(np.maximum(squares, 0)), populations)

        return predict
