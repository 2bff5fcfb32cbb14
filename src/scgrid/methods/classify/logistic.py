from pydantic import PositiveFloat, PositiveInt
from sklearn.linear_model import LogisticRegression

from scgrid.core.types import Cells, Cost, Shape
from scgrid.methods.classify._general import GeneralClassifier
from scgrid.methods.contract import Predictor
from scgrid.methods.estimator import fit_estimator


class Logistic(GeneralClassifier):
    """Multinomial logistic regression with an L2 penalty."""

    citation = "Pedregosa et al. 2011, JMLR 12:2825"
    implementation = "library"
    gives_probabilities = True

    c: PositiveFloat = 1.0
    iterations: PositiveInt = 1000

    def estimate(self, shape: Shape) -> Cost:
        return Cost(5e-8 * shape.stored_values * shape.populations, 200e-6 * shape.genes * shape.populations + 100)

    def fit(self, train: Cells) -> Predictor:
        return fit_estimator(LogisticRegression(C=self.c, max_iter=self.iterations), train)
