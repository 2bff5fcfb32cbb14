from pydantic import PositiveInt
from sklearn.ensemble import RandomForestClassifier

from scgrid.core.types import Cells
from scgrid.methods.classify._general import GeneralClassifier
from scgrid.methods.contract import Predictor
from scgrid.methods.estimator import fit_estimator


class RandomForest(GeneralClassifier):
    """A random forest grown until its leaves are pure."""

    implementation = "library"
    gives_probabilities = True

    trees: PositiveInt = 50

    def fit(self, train: Cells) -> Predictor:
        return fit_estimator(RandomForestClassifier(self.trees, random_state=self.seed), train)
