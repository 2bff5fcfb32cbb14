from typing import Literal

from scipy.special import log_expit, softmax

from scgrid.core.types import Cells, Cost, Prediction, Shape
from scgrid.methods.classify._general import GeneralClassifier
from scgrid.methods.contract import Predictor
from scgrid.numerics.discriminant import fit_discriminant


class Lda(GeneralClassifier):
    """Linear discriminant analysis without shrinkage."""

    implementation = "scgrid"
    deviations = ("Reaches scikit-learn's solution through a Gram matrix instead of an SVD.",)
    paper = GeneralClassifier.paper | {"probabilities": "2019"}
    gives_probabilities = True

    probabilities: Literal["current", "2019"] = "current"
    """scikit-learn 0.19 used the unbiased covariance, and each score's logistic divided by their sum."""

    def estimate(self, shape: Shape) -> Cost:
        side, length = sorted((shape.cells, shape.genes))
        return Cost(side**2 * (side + length) / 1e11, 24e-6 * side**2 + 30e-6 * side * shape.values_per_cell + 200)

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()
        is_old = self.probabilities == "2019"
        weights, intercepts = fit_discriminant(train.matrix, codes, unbiased=is_old)

        def predict(query: Cells) -> Prediction:
            scores = query.matrix @ weights + intercepts
            # Two populations had one score, their difference, whose logistic is the softmax.
            logs = log_expit(scores) if is_old and len(populations) > 2 else scores
            return Prediction(populations[scores.argmax(axis=1)], softmax(logs, axis=1).max(axis=1))

        return predict
