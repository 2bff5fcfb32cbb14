from pydantic import PositiveFloat
from sklearn.svm import LinearSVC

from scgrid.core.types import Cells
from scgrid.methods.classify._general import GeneralClassifier
from scgrid.methods.contract import Predictor
from scgrid.methods.estimator import fit_estimator


class Svm(GeneralClassifier):
    """One-versus-rest linear SVM with the squared hinge loss."""

    implementation = "library"

    c: PositiveFloat = 1.0

    def fit(self, train: Cells) -> Predictor:
        return fit_estimator(LinearSVC(C=self.c, random_state=self.seed), train)
