import numpy as np
from pydantic import Field
from scipy.special import expit

from scgrid.core.errors import Skip
from scgrid.core.types import Array, Cells, Cost, Prediction, Shape
from scgrid.methods.classify.svm import Svm
from scgrid.methods.contract import Predictor
from scgrid.numerics.linear_svm import LinearSvmSolver, decision_values
from scgrid.numerics.platt import fit_platt
from scgrid.numerics.sampling import stratified_folds


class SvmRejection(Svm):
    """Linear SVM with Platt-calibrated probabilities; rejects below the threshold."""

    paper = Svm.paper | {"calibration_parts": 3}
    gives_probabilities = True
    deviations = (*Svm.deviations, "Accepts populations with fewer training cells than calibration parts.")

    threshold: float | None = 0.7
    calibration_parts: int = Field(5, ge=2)

    def estimate(self, shape: Shape) -> Cost:
        once = super().estimate(shape)
        return Cost(once.seconds * (self.calibration_parts - 1), once.memory_mb)

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()
        if np.bincount(codes).max() < self.calibration_parts:
            raise Skip(f"calibration needs a population of {self.calibration_parts} training cells")
        parts = stratified_folds(codes, self.calibration_parts)
        solver = LinearSvmSolver(train.matrix, codes, self.c, self.seed)
        positives = np.arange(len(populations)) if len(populations) > 2 else np.array([1])
        models = []
        for part in range(self.calibration_parts):
            fitting, held_out = np.flatnonzero(parts != part), np.flatnonzero(parts == part)
            weights = solver.fit(fitting)
            scores = decision_values(train.matrix, weights)[held_out].T
            slopes, offsets = np.array(
                [fit_platt(s, codes[held_out] == p) for s, p in zip(scores, positives, strict=True)]
            ).T
            weights = weights * slopes
            weights[-1] += np.where(np.isin(positives, codes[fitting]), offsets, -np.inf)
            models.append(weights)

        def predict(query: Cells) -> Prediction:
            total = sum(_probabilities(decision_values(query.matrix, weights)) for weights in models)
            return Prediction.from_scores(np.asarray(total) / len(models), populations)

        return predict


def _probabilities(logits: Array) -> Array:
    odds = expit(np.hstack([-logits, logits]) if logits.shape[1] == 1 else logits) + 1e-300
    return odds / odds.sum(axis=1, keepdims=True)
