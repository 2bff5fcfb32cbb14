import numpy as np
from pydantic import PositiveInt

from scgrid.core.types import Cells, Cost, Prediction, Shape
from scgrid.methods.classify._general import GeneralClassifier
from scgrid.methods.contract import Predictor
from scgrid.numerics.forest import fit_forest


class RandomForest(GeneralClassifier):
    """A random forest grown until its leaves are pure."""

    implementation = "scgrid"
    deviations = ("Grows the trees that scikit-learn grows from the same seed, on genes that are sorted once.",)
    gives_probabilities = True

    trees: PositiveInt = 50

    def estimate(self, shape: Shape) -> Cost:
        seconds = 6e-9 * self.trees * shape.cells * shape.genes**0.5 * np.log2(shape.cells)
        return Cost(seconds, 50 + 8e-6 * shape.stored_values + shape.cells * (2.5e-7 * shape.genes + 2e-5 * self.trees))

    def fit(self, train: Cells) -> Predictor:
        populations, codes = train.coded_labels()
        forest = fit_forest(train.matrix, codes, self.trees, self.seed)
        return lambda query: Prediction.from_scores(forest.probabilities(query.matrix), populations)
