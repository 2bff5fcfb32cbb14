from typing import ClassVar

import numpy as np
from pydantic import PositiveFloat

from scgrid.core.types import Cells, Cost, Prediction, Shape
from scgrid.methods.classify._general import GeneralClassifier
from scgrid.methods.contract import Predictor
from scgrid.numerics.linear_svm import LinearSvmSolver, decision_values


class Svm(GeneralClassifier):
    """One-versus-rest linear SVM with the squared hinge loss."""

    implementation = "scgrid"
    deviations: ClassVar[tuple[str, ...]] = ("Solves liblinear's problem with a faster solver of its own.",)

    c: PositiveFloat = 1.0

    def estimate(self, shape: Shape) -> Cost:
        return Cost(1e-8 * shape.stored_values * shape.populations, 8e-6 * shape.cells * shape.populations + 100)

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()
        weights = LinearSvmSolver(train.matrix, codes, self.c, self.seed).fit(np.arange(len(train)))
        if len(populations) == 2:
            weights = np.hstack([-weights, weights])
        return lambda query: Prediction.from_scores(decision_values(query.matrix, weights), populations)
