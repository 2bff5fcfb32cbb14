from pydantic import Field
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import LinearSVC

from scgrid.core.types import Cells
from scgrid.methods.classify.svm import Svm
from scgrid.methods.contract import Predictor
from scgrid.methods.estimator import fit_estimator


class SvmRejection(Svm):
    """Linear SVM with Platt-calibrated probabilities; rejects below the threshold."""

    paper = Svm.paper | {"calibration_parts": 3}
    gives_probabilities = True

    threshold: float | None = 0.7
    calibration_parts: int = Field(5, ge=2)

    def fit(self, train: Cells) -> Predictor:
        parts = list(StratifiedKFold(self.calibration_parts).split(train.matrix, train.labels))
        return fit_estimator(CalibratedClassifierCV(LinearSVC(C=self.c, random_state=self.seed), cv=parts), train)
