from typing import Literal

import numpy as np
from scipy.special import log_expit, softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from scgrid.core.types import Cells, Prediction
from scgrid.methods.classify._general import GeneralClassifier
from scgrid.methods.contract import Predictor
from scgrid.numerics.blocks import dense


class Lda(GeneralClassifier):
    """Linear discriminant analysis without shrinkage."""

    implementation = "library"
    paper = GeneralClassifier.paper | {"probability": "logistic"}
    gives_probabilities = True

    probability: Literal["softmax", "logistic"] = "softmax"
    """`logistic` is scikit-learn 0.19's rule: the logistic of each score, divided by their sum."""

    def fit(self, train: Cells) -> Predictor:
        model = LinearDiscriminantAnalysis().fit(dense(train.matrix, np.float64), train.labels)

        def predict(query: Cells) -> Prediction:
            scores = query.matrix @ model.coef_.T + model.intercept_
            if scores.shape[1] == 1:
                scores = log_expit(np.hstack([-scores, scores]))
                logs = scores
            else:
                logs = log_expit(scores) if self.probability == "logistic" else scores
            return Prediction(model.classes_[scores.argmax(axis=1)], softmax(logs, axis=1).max(axis=1))

        return predict
